"""Running the heavy models on key frames only, and carrying masks between them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from mmvcod.media.flow import (
    correspondences,
    grey_within,
    lands_inside,
    pixel_grid,
    warp,
)
from mmvcod.media.images import resize_to

_LONGEST_GAP = 6  # frames from one key frame to the next
_FEWEST_GAPS = 23  # in a window, since a detector needs many views of the animal
WINDOW = _FEWEST_GAPS * _LONGEST_GAP + 1  # frames that are handled together
TAIL = 24  # a shot's last frames join the window before, if there are fewer than this
_LARGEST_MOVE = 0.02  # of the longer side, against the scene, since the last key frame
_LARGEST_PAN = 0.1
_UNEXPLAINED = 24  # grey levels that differ even after following the flow
_SHARE = 0.005  # of the frame, that may be past those limits
_HELD_SIDE, _GREY_SIDE, _FLOW_SIDE = 1920, 960, 256

Detector = Callable[[Iterator[np.ndarray]], Iterator[np.ndarray]]


def on_key_frames(
    frames: Iterable[np.ndarray], detect: Detector
) -> Iterator[np.ndarray]:
    """Yield a map for each RGB frame of one shot. ``detect`` sees only key frames."""
    held = map(_held_copy, frames)
    window: list[tuple[np.ndarray, tuple[int, ...]]] = []
    while window := window + list(islice(held, WINDOW + TAIL - len(window))):
        length = WINDOW if len(window) == WINDOW + TAIL else len(window)
        shape = window[0][1]
        for values in _maps_of_window([frame for frame, _ in window[:length]], detect):
            yield resize_to(values, shape)
        del window[:length]


def _held_copy(frame: np.ndarray) -> tuple[np.ndarray, tuple[int, ...]]:
    """A copy, since a camera may reuse its buffer, and the frame's own size."""
    scale = min(_HELD_SIDE / max(frame.shape), 1)
    size = [max(round(side * scale), 1) for side in frame.shape[1::-1]]
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA), frame.shape[:2]


def _maps_of_window(frames: list[np.ndarray], detect: Detector) -> Iterator[np.ndarray]:
    greys = [grey_within(frame, _GREY_SIDE) for frame in frames]
    keys = _choose(greys)
    maps = zip(keys, detect(frames[at] for at in keys), strict=True)
    start, before = next(maps)
    yield before
    for end, after in maps:
        for at in range(start + 1, end):
            progress = (at - start) / (end - start)
            yield carry(
                greys[at], (greys[start], before), (greys[end], after), progress
            )
        yield after
        start, before = end, after


def _choose(greys: list[np.ndarray]) -> list[int]:
    """The key frames' positions, among them the first and the last."""
    last = len(greys) - 1
    longest_gap = min(last // _FEWEST_GAPS, _LONGEST_GAP)
    small = [grey_within(grey, _FLOW_SIDE) for grey in greys]
    keys = [0]
    for at in range(1, last + 1):
        is_due = at == last or at - keys[-1] >= longest_gap
        if is_due or _has_changed(small[keys[-1]], small[at]):
            keys.append(at)
    return keys


def _has_changed(key: np.ndarray, frame: np.ndarray) -> bool:
    """Whether some part of the frame is more than flow can carry from the key frame."""
    matches = correspondences(frame, key, fast=True)
    flow = (matches - pixel_grid(*key.shape)) / max(key.shape)
    pan = np.median(flow[::4, ::4], axis=(0, 1))
    is_far = cv2.magnitude(*cv2.split(flow - pan)) > _LARGEST_MOVE
    is_far &= cv2.blur(cv2.absdiff(frame, key), (5, 5)) > 4  # flow is noise elsewhere
    is_new = cv2.blur(cv2.absdiff(frame, warp(key, matches)), (7, 7)) > _UNEXPLAINED
    is_new &= lands_inside(matches) > 0
    return bool(np.hypot(*pan) > _LARGEST_PAN or (is_far | is_new).mean() > _SHARE)


def carry(
    grey: np.ndarray,
    before: tuple[np.ndarray, np.ndarray],
    after: tuple[np.ndarray, np.ndarray],
    progress: float,
) -> np.ndarray:
    """The map of a frame between two (grey frame, map) pairs, moved by optical flow.

    Args:
        grey: The frame, which may be smaller than the maps.
        before: The earlier key frame.
        after: The later one.
        progress: From 0 at the earlier to 1 at the later.
    """
    result = cv2.addWeighted(before[1], 1 - progress, after[1], progress, 0)
    either = cv2.max(before[1], after[1])
    left, top, width, height = cv2.boundingRect((either > either.max() // 8).view("u1"))
    if not width:
        return result
    margin = max(width, height) // 4 + round(2 * _LARGEST_MOVE * max(result.shape))
    corners = [
        (top - margin, left - margin),
        (top + height + margin, left + width + margin),
    ]
    shares = np.clip(np.divide(corners, result.shape), 0, 1)

    def part(pixels: np.ndarray) -> np.ndarray:
        (top, left), (bottom, right) = np.rint(shares * pixels.shape).astype(int)
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]

    here, target, moved = grey_within(part(grey), _FLOW_SIDE), part(result), []
    for key, values in (before, after):
        there = grey_within(part(key), _FLOW_SIDE)
        flow = correspondences(here, there) - pixel_grid(*here.shape)
        flow *= np.divide(target.shape, here.shape)[::-1].astype("f4")
        matches = pixel_grid(*target.shape) + cv2.resize(flow, target.shape[::-1])
        moved.append(warp(part(values), matches))
    target[:] = cv2.addWeighted(moved[0], 1 - progress, moved[1], progress, 0)
    return result
