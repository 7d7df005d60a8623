"""Measuring bool masks."""

import cv2
import numpy as np


def iou(first: np.ndarray, second: np.ndarray) -> float:
    """Of two bool masks; 1 where both are empty."""
    union = np.count_nonzero(first | second)
    return np.count_nonzero(first & second) / union if union else 1.0


def bounding_box(mask: np.ndarray) -> list[float]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return [left, top, left + width, top + height]
