"""Keeping decoded, resized frames on disk, for later epochs and runs."""

import ast
import hashlib
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from mmcv.transforms import Resize

import mmvcod
from mmvcod.datasets.transforms.loading import LoadFrame, LoadMask
from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path

_REVISION = 2  # raise it when the same files load as other pixels


def with_cache(transforms: list[Callable], folder: Path) -> list[Callable]:
    """Put a pipeline's first steps, up to any random one, behind a cache."""
    fixed = list(takewhile(_is_fixed, transforms))
    if not fixed:
        raise InputError("cache_dir needs a pipeline that starts with LoadFrame")
    return [_CachedSteps(fixed, folder), *transforms[len(fixed) :]]


def _is_fixed(step: Callable) -> bool:
    return isinstance(step, LoadFrame | LoadMask | Resize)


class _CachedSteps:
    def __init__(self, steps: list[Callable], folder: Path) -> None:
        self.steps = steps
        self.folder = folder
        self._recipe = (
            mmvcod.__version__,
            _REVISION,
            [(type(s), vars(s)) for s in steps],
        )

    def __call__(self, frame: dict) -> dict:
        file = self.folder / f"{self._key(frame)}.npz"
        with suppress(FileNotFoundError, EOFError, BadZipFile), np.load(file) as saved:
            arrays = dict(saved)
            return frame | ast.literal_eval(arrays.pop("facts").item()) | arrays

        results = dict(frame)
        for step in self.steps:
            results = step(results)
        made = {key: value for key, value in results.items() if key not in frame}
        arrays = {key: made.pop(key) for key in ("img", "gt_seg_map") if key in made}
        with atomic_path(file) as partial:
            np.savez(partial, facts=repr(made), **arrays)
        return results

    def _key(self, frame: dict) -> str:
        files = [Path(frame[key]) for key in ("img_path", "seg_map_path") if frame[key]]
        stamps = [(f.resolve(), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        source = self._recipe, stamps, frame["video_frame"]
        return hashlib.sha256(repr(source).encode()).hexdigest()[:32]
