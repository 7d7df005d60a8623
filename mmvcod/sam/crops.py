"""The part of a frame that SAM 2 is shown."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

_SMALLEST = 1 / 5  # of the frame's longer side, so that a small object cannot jump out
_MARGIN = 0.1  # of a crop's side; an object that comes closer gets a new crop
_OUTSIDE = -32.0  # the logit of what SAM 2 was not shown

Shape = tuple[int, int]


class Crop(NamedTuple):
    """A rectangle of a frame of the given shape, in pixels."""

    left: int
    top: int
    right: int
    bottom: int
    frame: Shape

    @classmethod
    def whole(cls, frame: Shape) -> "Crop":
        return cls(0, 0, frame[1], frame[0], frame)

    @classmethod
    def around(cls, box: Sequence[float], frame: Shape, context: float) -> "Crop":
        """A square of ``context`` times the box's length, fitted into the frame."""
        return cls._square(box, _side_for(box, frame, context), frame)

    @classmethod
    def _square(cls, box: Sequence[float], side: float, frame: Shape) -> "Crop":
        limits = np.array(frame[::-1])
        size = np.minimum(np.ceil(side), limits)
        centre = np.reshape(box, (2, 2)).mean(axis=0)
        corner = np.clip(np.rint(centre - size / 2), 0, limits - size)
        left, top, right, bottom = map(int, (*corner, *(corner + size)))
        return cls(left, top, right, bottom, frame)

    @property
    def shape(self) -> Shape:
        return self.bottom - self.top, self.right - self.left

    def widened(self) -> "Crop":
        return self._square(self[:4], 2 * max(self.shape), self.frame)

    def suits(self, box: Sequence[float], context: float) -> bool:
        """Whether the box is well inside, and not lost in it."""
        scale = max(self.shape) / min(
            _side_for(box, self.frame, context), max(self.frame)
        )
        return scale < 1.5 and self.holds(box, _MARGIN)

    def holds(self, box: Sequence[float], margin: float) -> bool:
        """Whether the box keeps that share of the side from each edge that can move."""
        edges = np.array(self[:4])
        room = (np.array(box) - edges) * (1, 1, -1, -1)
        fixed = edges == Crop.whole(self.frame)[:4]
        return bool((fixed | (room >= margin * max(self.shape))).all())

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[self.top : self.bottom, self.left : self.right]

    def paste(self, logits: np.ndarray, shape: Shape) -> np.ndarray:
        """Put the crop's logits in their place in a frame resized to ``shape``."""
        scale = np.divide(shape[::-1], self.frame[::-1])
        corners = np.reshape(self[:4], (2, 2)) * scale
        left, top = np.minimum(
            np.rint(corners[0]).astype(int), np.subtract(shape[::-1], 1)
        )
        right, bottom = np.maximum(np.rint(corners[1]).astype(int), (left + 1, top + 1))
        pasted = np.full(shape, _OUTSIDE, np.float32)
        pasted[top:bottom, left:right] = cv2.resize(
            logits, (right - left, bottom - top)
        )
        return pasted


def _side_for(box: Sequence[float], frame: Shape, context: float) -> float:
    length = max(box[2] - box[0], box[3] - box[1])
    return max(context * length, _SMALLEST * max(frame))
