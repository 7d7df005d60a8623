"""Pictures of clips as the model gets them, after the pipeline."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmengine.config import Config
from mmengine.registry import DefaultScope
from mmengine.runner import set_random_seed
from mmseg.registry import DATASETS
from mmseg.structures import SegDataSample
from torch import Tensor
from tqdm import tqdm

import mmvcod.engine  # noqa: F401
from mmvcod.datasets.transforms.loading import UNLABELLED
from mmvcod.errors import InputError, config_error
from mmvcod.media.drawing import TRUTH_COLOUR, captioned, overlay
from mmvcod.media.images import write_image
from mmvcod.zoo.configs import check_limits, nodes_with

_CAPTIONS = dict(gt_sem_seg="mask", gt_edge_map="edge")


def browse(
    cfg: Config, out: Path, loader: str = "train", count: int = 16, seed: int = 0
) -> list[Path]:
    """Save a picture for each of ``count`` clips, spread evenly over a dataset.

    Args:
        cfg: The config.
        out: The folder for the pictures.
        loader: Whose dataset to show: ``train``, ``val`` or ``test``.
        count: How many clips.
        seed: For the random augmentation.

    Returns:
        The files written.
    """
    if count < 1:
        raise InputError(f"The number of clips must be at least 1, not {count}")
    if not (options := cfg.get(f"{loader}_dataloader")):
        raise InputError(f"The config has no {loader}_dataloader")
    for node in nodes_with(options, "data_root"):
        root = Path(node["data_root"]).expanduser()
        if out.resolve().is_relative_to(root.resolve()):
            raise InputError(f"{out} lies inside the dataset {root}. Save elsewhere.")
    check_limits(options)
    set_random_seed(seed)
    written = []
    for index, item in _items(cfg, options["dataset"], count):
        frames, samples = item["inputs"], item["data_samples"]
        if frames.ndim == 3:
            frames, samples = frames[None], [samples]
        name = re.sub(r"[^\w.-]+", "_", _name(samples[0]))
        written.append(out / f"{index:06d}_{name}.png")
        write_image(written[-1], np.hstack(list(map(_column, frames, samples))))
    return written


def _items(cfg: Config, options: dict, count: int) -> Iterator[tuple[int, Any]]:
    try:
        with DefaultScope.overwrite_default_scope("mmseg"):
            dataset = DATASETS.build(options)
        chosen = np.linspace(0, len(dataset) - 1, min(count, len(dataset)), dtype=int)
        for index in tqdm(chosen.tolist(), "drawing", leave=False, delay=2):
            yield index, dataset[index]
    except (InputError, OSError):
        raise
    except Exception as error:  # a pipeline may name anything
        raise config_error(cfg.filename or "The config", error) from error


def _name(sample: SegDataSample) -> str:
    frame = sample.get("frame") or Path(sample.img_path).stem
    return f"{sample.get('sequence', '')}/{frame}".lstrip("/")


def _column(bgr: Tensor, sample: SegDataSample) -> np.ndarray:
    """The frame, above each of its targets. What the loss ignores is darkened."""
    pixels = bgr[:3].clip(0, 255).byte().permute(1, 2, 0).contiguous().numpy()
    frame = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    panels = [captioned(frame, _name(sample).rpartition("/")[2])]
    for key in sorted(sample.keys(), key=lambda key: (key != "gt_sem_seg", key)):
        target = cv2.resize(
            sample.get(key).data[0].float().numpy(),
            frame.shape[1::-1],
            interpolation=cv2.INTER_NEAREST_EXACT,
        )
        ignored = target == UNLABELLED
        panel = overlay(frame, (target > 0.5) & ~ignored, TRUTH_COLOUR)
        panel[ignored] //= 4
        caption = "unlabelled" if ignored.all() else _CAPTIONS.get(key, key)
        panels.append(captioned(panel, caption))
    return np.vstack(panels)
