"""Keeping the mask of an animal that has stopped, for as long as it stays the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from mmvcod.media.flow import correlation, grey_within

LONGEST_REST = 750  # frames, or 30 s of video; it bounds what a resumed run repeats
_SEEN_FRAMES = 5  # in a row, before a region is trusted to be an animal
_SAME = 0.9  # the correlation of an animal's pixels with how they were
_MAX_ANIMALS = 8
_PATCH_SIDE = 64

Window = tuple[slice, slice]


@dataclass
class _Animal:
    """A region where a detector last saw it."""

    window: Window
    map_shape: tuple[int, ...]
    values: np.ndarray  # its map there
    appearance: np.ndarray  # its pixels there, reduced
    frames_seen: int = 1
    has_moved: bool = False
    frames_missed: int = 0

    def looks_the_same(self, frame: np.ndarray) -> bool:
        now = _appearance(frame, self.window, self.map_shape)
        inside = cv2.resize(self.values, now.shape[::-1]) > 127
        if inside.sum() < 4:
            return False
        return correlation(self.appearance[inside], now[inside]) > _SAME


def small_copy(frame: np.ndarray) -> np.ndarray:
    """All that ``keep_resting_animals`` needs of an RGB frame."""
    return grey_within(frame, 960)


def keep_resting_animals(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]],
) -> Iterator[np.ndarray]:
    """Yield the map of each (``small_copy``, map) pair of one shot.

    A detector that leans on motion loses an animal some seconds after it stops.
    A region that was seen moving stays marked while its pixels do not change.
    """
    animals: list[_Animal] = []
    for frame, values in pairs:
        seen, resting = _regions(frame, values), []
        for animal in animals:
            is_same = animal.looks_the_same(frame)
            inside = animal.values > 127
            if is_same and (values[animal.window][inside] > 127).mean() < 0.5:
                animal.frames_missed += 1
                is_trusted = animal.has_moved and animal.frames_seen >= _SEEN_FRAMES
                if is_trusted and animal.frames_missed <= LONGEST_REST:
                    resting.append(animal)
                continue
            for other in seen:
                if _meet(animal.window, other.window):
                    other.frames_seen = max(other.frames_seen, animal.frames_seen + 1)
                    other.has_moved |= animal.has_moved or not is_same
        if resting:
            values = values.copy()
        for animal in resting:
            values[animal.window] = np.maximum(values[animal.window], animal.values)
        animals = [*resting, *seen][:_MAX_ANIMALS]
        yield values


def _regions(frame: np.ndarray, values: np.ndarray) -> list[_Animal]:
    mask = (values > 127).view(np.uint8)
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    found = []
    for outline in sorted(outlines, key=cv2.contourArea)[::-1][:_MAX_ANIMALS]:
        left, top, width, height = cv2.boundingRect(outline)
        window = np.s_[top : top + height, left : left + width]
        found.append(
            _Animal(
                window,
                values.shape,
                values[window].copy(),
                _appearance(frame, window, values.shape),
            )
        )
    return found


def _appearance(
    frame: np.ndarray, window: Window, shape: tuple[int, ...]
) -> np.ndarray:
    """The pixels of a frame under a window of its map, which has ``shape``."""
    rows, columns = (
        slice(part.start * own // full, -(-part.stop * own // full))
        for part, own, full in zip(window, frame.shape, shape, strict=True)
    )
    return grey_within(frame[rows, columns], _PATCH_SIDE)


def _meet(first: Window, second: Window) -> bool:
    return all(
        one.start < other.stop and other.start < one.stop
        for one, other in zip(first, second, strict=True)
    )
