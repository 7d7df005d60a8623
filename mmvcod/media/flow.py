"""Dense optical flow between two grey pictures, and the camera's share of it."""

from functools import lru_cache

import cv2
import numpy as np

from mmvcod.media.images import shrunk_to

_GRID = 12  # pixels between the flow vectors that the camera's motion is fitted to
_MIN_SIDE = 48  # DIS refuses, or crashes on, pictures that are much smaller


def grey_within(pixels: np.ndarray, side: int) -> np.ndarray:
    """An RGB or grey picture in grey, at most ``side`` long and fit for the flow."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    return shrunk_to(grey, side, _MIN_SIDE)


def correspondences(
    first: np.ndarray, second: np.ndarray, fast: bool = False
) -> np.ndarray:
    """Where each pixel of ``first`` lies in ``second``: ``(H, W, xy)``."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    if fast:
        solver.setVariationalRefinementIterations(0)
        solver.setPatchStride(4)
    return pixel_grid(*first.shape) + solver.calc(first, second, None)  # type: ignore[call-overload]


def camera_part(matches: np.ndarray) -> np.ndarray:
    """The correspondences under the one homography that fits most of them."""
    grid = pixel_grid(*matches.shape[:2])
    start, end = (part[4::_GRID, 4::_GRID].reshape(-1, 2) for part in (grid, matches))
    homography, _ = cv2.findHomography(start, end, cv2.LMEDS)
    return grid if homography is None else cv2.perspectiveTransform(grid, homography)


def lands_inside(matches: np.ndarray) -> np.ndarray:
    """255 where a pixel is still in view in the other picture, and else 0."""
    return cv2.inRange(matches, np.zeros(2), np.subtract(matches.shape[1::-1], 1.0))


def warp(pixels: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """Move a picture of ``second`` onto ``first``."""
    border = cv2.BORDER_REPLICATE
    return cv2.remap(pixels, matches, None, cv2.INTER_LINEAR, None, border)


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """How alike two sets of grey levels are, from -1 to 1. Flat ones give 0."""
    first, second = (part.astype(np.float32) - part.mean() for part in (first, second))
    spread = np.linalg.norm(first) * np.linalg.norm(second)
    return float((first * second).sum() / (spread + 1))


@lru_cache(4)
def pixel_grid(height: int, width: int) -> np.ndarray:
    grid = np.empty((height, width, 2), np.float32)
    grid[..., 0], grid[..., 1] = np.arange(width), np.arange(height)[:, None]
    grid.flags.writeable = False
    return grid
