"""What the model saw in one frame."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

_MAX_BOXES = 100  # noise can make thousands, more than a spreadsheet's cell holds


@dataclass
class FrameResult:
    """What was seen in one frame.

    Attributes:
        probability: uint8, ``(H, W)``, where 255 is certain. It is never stretched.
        threshold: The probability above which a pixel counts as animal.
    """

    probability: np.ndarray = field(repr=False)
    threshold: float = 0.5

    @cached_property
    def mask(self) -> np.ndarray:
        return self.probability > int(self.threshold * 255)

    @cached_property
    def area(self) -> int:
        """The mask's number of pixels."""
        return int(np.count_nonzero(self.mask))

    @property
    def present(self) -> bool:
        return self.area > 0

    @property
    def confidence(self) -> float:
        """The highest probability in the frame."""
        return int(self.probability.max()) / 255

    @cached_property
    def boxes(self) -> list[list[int]]:
        """Each region's ``[left, top, right, bottom]``, the largest first."""
        if not self.present:
            return []
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        window = self.mask[y : y + height, x : x + width].view(np.uint8)
        regions = cv2.connectedComponentsWithStats(window)[2][1:]
        largest = regions[np.argsort(-regions[:, 4], kind="stable")[:_MAX_BOXES], :4]
        corners = largest[:, :2] + (x, y)
        return np.hstack([corners, corners + largest[:, 2:]]).tolist()
