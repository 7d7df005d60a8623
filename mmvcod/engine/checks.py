"""Checks that keep a run from being silently wrong."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from mmengine.logging import print_log
from mmseg.datasets.transforms import LoadAnnotations
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import nn

from mmvcod.data.split_names import shared_names
from mmvcod.datasets import ClipDataset
from mmvcod.errors import InputError, some
from mmvcod.models.segmentors.adapter import as_clip_model

_MASKS_SAMPLED = 64


def plain_datasets(dataset: Any) -> Iterator[Any]:
    """The datasets inside wrappers such as ``ConcatDataset`` and ``RepeatDataset``."""
    if hasattr(dataset, "datasets") or hasattr(dataset, "dataset"):
        for part in getattr(dataset, "datasets", None) or [dataset.dataset]:
            yield from plain_datasets(part)
    else:
        yield dataset


def checked_names(model: nn.Module, dataset: Any, training: bool = False) -> list[str]:
    """The dataset's sequence names, once its clips are known to fit the model."""
    parts = [part for part in plain_datasets(dataset) if isinstance(part, ClipDataset)]
    for part in parts:
        _check_temporal_modules(model, part)
        if not (training and getattr(model, "trains_on_frames", False)):
            _check_clips(model, part)
    return [name for part in parts for name in part.unit_names]


def _check_temporal_modules(model: nn.Module, dataset: ClipDataset) -> None:
    for name, module in model.named_modules():
        if getattr(module, "num_frames", 1) not in (1, dataset.clip_len):
            raise InputError(
                f"The dataset has clip_len={dataset.clip_len}, but {name} has "
                f"num_frames={module.num_frames}. Set both to the same number."
            )


def _check_clips(model: nn.Module, dataset: ClipDataset) -> None:
    clip, given = as_clip_model(model).clip, dataset.clip
    cut_otherwise = (clip.length, clip.positions) != (given.length, given.positions)
    if clip.length > 1 and cut_otherwise:
        raise InputError(
            f"The model needs datasets with clip_len={clip.length}, "
            f"target={clip.target} and context={clip.context}, not {given.length}, "
            f"{given.target} and {given.context}."
        )


def check_mask_loader(model: Any, dataset: Any) -> None:
    """Refuse mmseg's loader on masks whose foreground it takes for ``ignore_index``."""
    if getattr(model, "num_classes", None) != 2:
        return
    for part in plain_datasets(dataset):
        steps = getattr(getattr(part, "pipeline", None), "transforms", ())
        loaders = [step for step in steps if type(step) is LoadAnnotations]
        if not loaders or isinstance(part, ClipDataset):
            continue
        pixels = np.zeros(256, np.int64)
        for index in range(0, len(part), len(part) // _MASKS_SAMPLED + 1):
            labels = loaders[0](part.get_data_info(index))["gt_seg_map"]
            pixels += np.bincount(labels.ravel(), minlength=256)
        if pixels[2:255].any() or (pixels[255] and not pixels[1]):
            raise InputError(
                f"{part.data_root}: the masks are not labelled 0 and 1, and "
                "LoadAnnotations takes 255 for 'ignore', so the model would learn "
                "background alone. Put LoadMask in its place in the pipeline."
            )


def check_losses(model: nn.Module) -> None:
    """Refuse a loss of mmseg's that does not prefer the right answer on one logit.

    Several of them take the only channel for class 0, which is the background.
    """
    labels = torch.ones(2, 4, 4, dtype=torch.long).triu()
    right = (4.0 * labels - 2)[:, None]
    for name, head in model.named_modules():
        if not isinstance(head, BaseDecodeHead) or head.out_channels != 1:
            continue
        for loss in head.modules():
            if not type(loss).__module__.startswith("mmseg.models.losses"):
                continue
            try:
                misleads = loss(right, labels).sum() >= loss(-right, labels).sum()
            except Exception:  # it takes other inputs; the first step will tell
                continue
            if misleads:
                raise InputError(
                    f"{name} has one logit, on which mmseg's {type(loss).__name__} "
                    "would learn the background. Use SoftIoULoss, or CrossEntropyLoss "
                    "with use_sigmoid=True, or a head with two output channels."
                )


def name_overlap(names: list[str], trained_on: Iterable[str], purpose: str) -> None:
    """Warn of validation or test sequences that the weights have been trained on."""
    if shared := shared_names(names, trained_on):
        print_log(
            f"{len(shared)} of {len(names)} {purpose} sequences share their name with "
            f"training data, so scores may be too high: {some(shared, 20)}",
            logger="current",
            level=logging.WARNING,
        )
