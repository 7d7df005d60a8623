"""A detector's map of one frame, as regions that SAM 2's masks can be compared with."""

import cv2
import numpy as np

from mmvcod.media.images import shrunk_to
from mmvcod.media.regions import iou

_SIDE = 640  # regions are compared at no more than this size
_NOISE = 0.05  # the probability below which nothing counts


class Detections:
    """One frame's regions.

    Attributes:
        shape: The size of ``probability`` and ``regions``.
        probability: From 0 to 1.
        peak: Its highest value.
        regions: Where it is above half of that, numbered from 1. Pieces that nearly
            touch are one region.
        trusted: The regions that stay, whatever the tracks say.
    """

    def __init__(self, values: np.ndarray) -> None:
        small = shrunk_to(values, _SIDE)
        self.shape = small.shape
        self.probability = small / np.float32(255)
        self.peak = float(self.probability.max())
        found = self.probability > max(self.peak / 2, _NOISE)
        self.regions: np.ndarray = cv2.connectedComponents(grown(found))[1] * found
        self.trusted: list[np.ndarray] = []

    def largest(self, count: int) -> list[np.ndarray]:
        """The regions that hold most probability, as bool masks."""
        mass = np.bincount(self.regions.ravel(), self.probability.ravel())[1:]
        return [self.regions == at + 1 for at in np.argsort(-mass)[:count] if mass[at]]

    def touched_by(self, mask: np.ndarray) -> np.ndarray:
        """The regions that a mask overlaps, whole."""
        is_touched = np.zeros(self.regions.max() + 1, bool)
        is_touched[self.regions[mask]] = True
        is_touched[0] = False
        return is_touched[self.regions]

    def agreement(self, mask: np.ndarray) -> float:
        """A mask's IoU with the regions that it touches, whatever else is seen."""
        touched = self.touched_by(mask)
        return iou(mask, touched) if touched.any() else 0.0


def grown(mask: np.ndarray) -> np.ndarray:
    side = max(mask.shape) // 50 | 1
    return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8))
