"""How much a prediction changes between frames where the truth does not."""

import numpy as np


def binarise(pred: np.ndarray) -> np.ndarray:
    """Above 0.5 after the min-max stretch, as for ``iou_bin``."""
    low, high = int(pred.min()), int(pred.max())
    return pred > ((low + high) // 2 if low != high else 127)


def flicker(
    before: tuple[np.ndarray, np.ndarray], after: tuple[np.ndarray, np.ndarray]
) -> float:
    """Take two frames' bool (prediction, truth), and return a share from 0 to 1.

    It counts the pixels whose prediction flips while their truth stays, out of
    those that either marks in either frame. Following the animal costs nothing.
    """
    flipped = (before[0] != after[0]) & (before[1] == after[1])
    marked = before[0] | after[0] | before[1] | after[1]
    return float(np.count_nonzero(flipped) / (np.count_nonzero(marked) or 1))
