"""Checks that keep a run from being silently wrong."""

import logging
from collections.abc import Iterable
from typing import Any

from mmengine.hooks import Hook
from mmengine.logging import print_log
from mmengine.runner import Runner
from torch import nn

from mmvcod.data.tables import name_key
from mmvcod.datasets import ClipDataset
from mmvcod.errors import InputError, some
from mmvcod.models.segmentors.adapter import as_clip_model


class DivergenceHook(Hook):
    """Stop at a loss or a weight that is not finite, before it can be saved."""

    priority = "VERY_HIGH"

    def after_train_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Any = None,
    ) -> None:
        if not outputs["loss"].isfinite():
            _stop(f"The loss is {outputs['loss'].item()} at step {runner.iter + 1}")

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        # A gradient can overflow while the loss of its step is still finite.
        if not all(weight.isfinite().all() for weight in runner.model.parameters()):
            _stop(f"Weights are not finite after step {checkpoint['meta']['iter']}")


def _stop(cause: str) -> None:
    raise InputError(
        f"{cause}, so training stopped. Earlier checkpoints are kept. "
        "Try a lower learning rate, or optim_wrapper.clip_grad.max_norm=1."
    )


def checked_names(model: nn.Module, dataset: Any) -> list[str]:
    """The dataset's sequence names, once its clips are known to fit the model."""
    if not isinstance(dataset, ClipDataset):  # a wrapper, or not clips at all
        inner = getattr(dataset, "datasets", None) or [
            getattr(dataset, "dataset", None)
        ]
        return [
            name
            for part in inner
            if part is not None
            for name in checked_names(model, part)
        ]
    for name, module in model.named_modules():
        if getattr(module, "num_frames", 1) not in (1, dataset.clip_len):
            raise InputError(
                f"The dataset has clip_len={dataset.clip_len}, but {name} has "
                f"num_frames={module.num_frames}. Set both to the same number."
            )
    clip, given = as_clip_model(model).clip, dataset.clip
    if clip.target != given.target or clip.length not in (1, given.length):
        raise InputError(
            f"The model needs datasets with clip_len={clip.length} and "
            f"target={clip.target}, not {given.length} and {given.target}."
        )
    return dataset.unit_names


def name_overlap(names: list[str], trained_on: Iterable[str], purpose: str) -> None:
    """Warn of validation or test sequences that the weights have been trained on."""
    seen = {name_key(name) for name in trained_on}
    if shared := [name for name in names if name_key(name) in seen]:
        print_log(
            f"{len(shared)} of {len(names)} {purpose} sequences share their name with "
            f"training data, so scores may be too high: {some(shared, 20)}",
            logger="current",
            level=logging.WARNING,
        )
