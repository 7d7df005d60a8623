"""Carrying maps by optical flow to the frames between two key frames."""

from typing import NamedTuple

import cv2
import numpy as np

from mmvcod.media.flow import (
    correspondences,
    grey_within,
    lands_inside,
    pixel_grid,
    warp,
)

FLOW_SIDE = 256
_MARGIN = 0.04  # of the frame's longer side, around the maps' regions
_MISFIT = 6  # grey levels, at which a key frame's say falls to a third
_NOISE, _TEXTURE = 6, 0.6  # a fit may be off by these levels and this share of contrast
_NEAR = (7, 7)


class KeyFrame(NamedTuple):
    """A grey frame, and its uint8 map, which may be larger."""

    grey: np.ndarray
    values: np.ndarray


def unexplained(grey: np.ndarray, key: np.ndarray) -> np.ndarray:
    """Where a grey frame shows something that the flow does not find in another."""
    matches = correspondences(grey, key, fast=True)
    contrast = _difference(grey, cv2.blur(grey, _NEAR))
    is_off = _difference(grey, warp(key, matches)) > _NOISE + _TEXTURE * contrast
    return is_off | (lands_inside(matches) == 0)


def carry(
    grey: np.ndarray, before: KeyFrame, after: KeyFrame, progress: float
) -> np.ndarray:
    """The map of a frame between two key frames.

    At each place, a key frame counts for more if it is nearer, and if it fits better.

    Args:
        grey: The frame, as large as the key frames.
        before: The earlier key frame.
        after: The later one.
        progress: From 0 at the earlier to 1 at the later.
    """
    result = cv2.addWeighted(before.values, 1 - progress, after.values, progress, 0)
    either = cv2.max(before.values, after.values)
    left, top, width, height = cv2.boundingRect((either > either.max() // 8).view("u1"))
    if not width:
        return result
    margin = max(width, height) // 4 + round(_MARGIN * max(result.shape))
    corners = [
        (top - margin, left - margin),
        (top + height + margin, left + width + margin),
    ]
    shares = np.clip(np.divide(corners, result.shape), 0, 1)

    def part(pixels: np.ndarray) -> np.ndarray:
        (top, left), (bottom, right) = np.rint(shares * pixels.shape).astype(int)
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]

    here, target = grey_within(part(grey), FLOW_SIDE), part(result)
    size = target.shape[::-1]
    enlargement = np.divide(size, here.shape[::-1]).astype("f4")
    grid, moved, misfits = pixel_grid(*target.shape), [], []
    for key in (before, after):
        there = grey_within(part(key.grey), FLOW_SIDE)
        matches = correspondences(here, there)
        flow = (matches - pixel_grid(*here.shape)) * enlargement
        moved.append(warp(part(key.values), grid + cv2.resize(flow, size)))
        misfits.append(_difference(here, warp(there, matches)).astype("f4"))
    odds = progress / (1 - progress) * np.exp((misfits[0] - misfits[1]) / _MISFIT)
    later = cv2.resize(odds / (1 + odds), size)
    blend = cv2.blendLinear(moved[0], moved[1], 1 - later, later)
    target[:] = cv2.GaussianBlur(blend, (0, 0), 1)  # the flow's errors fray the outline
    return result


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.blur(cv2.absdiff(first, second), _NEAR)
