"""Making grey frames of more than 8 bits visible, on one scale for a sequence."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from mmvcod.errors import InputError

_SAMPLED = 16  # frames that set a sequence's scale
_OUTLIERS = 0.01  # percent at each end, such as a sensor's dead pixels

Frame = TypeVar("Frame")
Reader = Callable[[Path], np.ndarray | None]


def to_visible(values: np.ndarray, path: Path, read_deep: Reader) -> np.ndarray:
    """Scale a frame to uint8, as the frames named like it in its folder are.

    Args:
        values: The frame's stored values.
        path: Its file.
        read_deep: Gives a file's stored values, or ``None`` if they are 8-bit.
    """
    folder = path.absolute().parent
    state = folder.stat().st_mtime_ns, _pattern(path), values.shape
    limits = _sequence_range(folder, *state, read_deep) or value_range([values])
    return scaled(values, *limits)


def scaled(values: np.ndarray, black: float, white: float) -> np.ndarray:
    levels = (np.nan_to_num(values, nan=black) - black) * (255 / (white - black))
    return np.rint(levels.clip(0, 255)).astype(np.uint8)


def spread_over(frames: Iterable[Frame]) -> list[Frame]:
    """Enough frames to set a scale, evenly spaced in a stream of unknown length."""
    kept: list[Frame] = []
    step = 1
    for number, frame in enumerate(frames):
        if number % step == 0:
            kept.append(frame)
        if len(kept) == 2 * _SAMPLED:
            kept, step = kept[::2], 2 * step
    return kept


@lru_cache(maxsize=256)
def _sequence_range(
    folder: Path, modified: int, pattern: str, shape: tuple, read_deep: Reader
) -> tuple[float, float] | None:
    files = sorted(file for file in folder.iterdir() if _pattern(file) == pattern)
    if len(files) < 2:
        return None
    frames = []
    for at in np.unique(np.linspace(0, len(files) - 1, _SAMPLED).astype(int)):
        with suppress(InputError):  # that frame's own reading reports it
            values = read_deep(files[at])
            if values is not None and values.shape == shape:
                frames.append(values)
    return value_range(frames) if frames else None


def value_range(frames: list[np.ndarray]) -> tuple[float, float]:
    """The values for black and white: those of the bit depth, or a narrow band's."""
    values = np.concatenate([frame[np.isfinite(frame)] for frame in frames])
    if not values.size:
        return 0.0, 1.0
    low, high = map(float, np.percentile(values, [_OUTLIERS, 100 - _OUTLIERS]))
    depths = [1.0] * (values.dtype.kind == "f") + [2.0**n - 1 for n in range(8, 33, 2)]
    full = next((depth for depth in depths if high <= depth), high)
    is_narrow = 0 < high - low < full / 4  # as a thermal camera's counts are
    return (low, high) if is_narrow or low < min(0, high) else (0.0, full)


def _pattern(path: Path) -> str:
    return re.sub(r"\d+", "0", path.name.casefold())
