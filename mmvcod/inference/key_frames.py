"""Running the heavy models on key frames only, and carrying masks between them."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, Protocol

import numpy as np

from mmvcod.inference.extras import Refiner
from mmvcod.media.carrying import FLOW_SIDE, KeyFrame, carry, unexplained
from mmvcod.media.flow import grey_within
from mmvcod.media.images import resize_to, shrunk_to

_LONGEST_GAP = 6  # frames from one key frame to the next
_FEWEST_GAPS = 16  # in a window, since a detector needs many views of the animal
_SHORT_SHOT = 46  # frames, up to which every one is a key frame
WINDOW = 23 * _LONGEST_GAP + 1  # frames that are handled together
TAIL = 24  # a shot's last frames join the window before, if there are fewer than this
_HELD_SIDE, _GREY_SIDE = 1920, 960

# How much of a frame may differ from both of its key frames, after following the flow.
_OF_ANIMAL = 0.15  # of the area that animals cover in them
_LEAST, _WITH_NO_ANIMAL = 0.0002, 0.003  # of the frame


class Detector(Protocol):
    """A model that encodes a prepared frame once, however often it is shown."""

    def prepare(self, frame: np.ndarray, /) -> Any: ...

    def maps(self, prepared: Iterable, /) -> Iterator[np.ndarray]: ...


def on_key_frames(
    frames: Iterable[np.ndarray], detector: Detector, refiner: Refiner | None = None
) -> Iterator[np.ndarray]:
    """Yield a map for each RGB frame of one shot. The models see only key frames."""
    held = ((shrunk_to(frame, _HELD_SIDE), frame.shape) for frame in frames)
    window: list[tuple[np.ndarray, tuple[int, ...]]] = []
    while window := window + list(islice(held, WINDOW + TAIL - len(window))):
        length = WINDOW if len(window) == WINDOW + TAIL else len(window)
        shape, pictures = window[0][1], [frame for frame, _ in window[:length]]
        for values in _maps_of_window(pictures, detector, refiner):
            yield resize_to(values, shape)
        del window[:length], pictures


def _maps_of_window(
    frames: list[np.ndarray], detector: Detector, refiner: Refiner | None
) -> Iterator[np.ndarray]:
    greys = [grey_within(frame, _GREY_SIDE) for frame in frames]
    found = _detect(frames, greys, detector)
    maps: Iterable[np.ndarray] = found.values()
    if refiner:
        maps = _refined([(frames[at], values) for at, values in found.items()], refiner)
    keys = zip(found, map(KeyFrame, (greys[at] for at in found), maps), strict=True)
    start, before = next(keys)
    yield before.values
    for end, after in keys:
        for at in range(start + 1, end):
            yield carry(greys[at], before, after, (at - start) / (end - start))
        yield after.values
        start, before = end, after


def _detect(
    frames: list[np.ndarray], greys: list[np.ndarray], detector: Detector
) -> dict[int, np.ndarray]:
    """The key frames' maps, by position.

    Evenly spaced ones come first. They show how large the animals are, and so how
    much change matters.
    """
    last = len(frames) - 1
    gap = min(last // _FEWEST_GAPS, _LONGEST_GAP) if last >= _SHORT_SHOT else 1
    even = {at: detector.prepare(frames[at]) for at in [*range(0, last, gap), last]}
    found = dict(zip(even, detector.maps(even.values()), strict=True))
    if gap == 1:
        return found
    small, keys = [grey_within(grey, FLOW_SIDE) for grey in greys], [0]
    for start, end in pairwise(even):
        tolerance = _tolerance(found[start], found[end])
        keys += [*_needed_between(small, start, end, tolerance), end]
    if len(keys) == len(even):
        return found
    prepared = (even.pop(at, None) or detector.prepare(frames[at]) for at in keys)
    return dict(zip(keys, detector.maps(prepared), strict=True))


def _tolerance(*maps: np.ndarray) -> float:
    areas = [np.mean(values > 127) for values in maps if values.max() > 127]
    return max(_OF_ANIMAL * min(areas), _LEAST) if areas else _WITH_NO_ANIMAL


def _needed_between(
    greys: list[np.ndarray], start: int, end: int, tolerance: float
) -> list[int]:
    """Halve the gap between two key frames until they explain each frame in it."""

    def is_explained(at: int) -> bool:
        nearer, farther = sorted((start, end), key=lambda key: abs(key - at))
        new = unexplained(greys[at], greys[nearer])
        if new.mean() > tolerance:
            new &= unexplained(greys[at], greys[farther])
        return bool(new.mean() <= tolerance)

    if all(map(is_explained, range(start + 1, end))):
        return []
    middle = (start + end) // 2
    before = _needed_between(greys, start, middle, tolerance)
    return [*before, middle, *_needed_between(greys, middle, end, tolerance)]


def _refined(
    pairs: list[tuple[np.ndarray, np.ndarray]], refiner: Refiner
) -> Iterator[np.ndarray]:
    """In windows of equal length, so that no few frames are left on their own."""
    length = math.ceil(len(pairs) / math.ceil(len(pairs) / refiner.window))
    for start in range(0, len(pairs), length):
        yield from refiner(pairs[start : start + length])
