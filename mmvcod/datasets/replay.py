"""Applying a per-frame pipeline to a clip with the same random choices."""

import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from mmcv.transforms.utils import cache_random_params


def transform_clip(
    transforms: Iterable[Callable[[dict], dict | None]], frames: list[dict]
) -> list[dict] | None:
    """Run each transform on every frame; ``None`` if one of them drops a frame.

    Two mechanisms are needed. Replaying the random state covers transforms
    such as ``PhotoMetricDistortion`` that draw numbers wherever they like, and
    mmcv's cache covers ``RandomCrop``, whose draws depend on the frame's mask.
    """
    for transform in transforms:
        before = _random_state()
        with cache_random_params(transform):
            results = [transform(frames[0])]
            after = _random_state()
            for frame in frames[1:]:
                _restore(before)
                results.append(transform(frame))
        _restore(after)  # frames served from the cache drew nothing
        frames = [result for result in results if result is not None]
        if len(frames) < len(results):
            return None
    return frames


def _random_state() -> tuple[Any, Any, torch.Tensor]:
    return random.getstate(), np.random.get_state(), torch.get_rng_state()


def _restore(state: tuple[Any, Any, torch.Tensor]) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])
    torch.set_rng_state(state[2])
