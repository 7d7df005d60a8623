"""Every score but weighted F, from how often each map value meets the mask.

The formulas follow the MATLAB toolboxes as PySODMetrics restates them, with
their conventions: sample variances, E divided by N - 1, and ``EPS`` terms.
"""

from itertools import product

import cv2
import numpy as np
from PIL import Image

from mmvcod.evaluation.scores import THRESHOLDS

EPS = np.spacing(1)
BETA_SQUARED = 0.3

Window = tuple[slice, slice]


class JointHistogram:
    """Counts of map values on ground and object, in S-measure's four quadrants.

    Attributes:
        counts: ``(quadrant, ground | object, 256)``.
        values: What each of the 256 levels is worth after the min-max stretch.
    """

    def __init__(self, pred: np.ndarray, mask: np.ndarray, box: Window) -> None:
        """Take a uint8 map, a 0/1 uint8 mask, and the mask's bounding box."""
        self.pred = pred
        row, column = _past_centroid(mask, box)
        self.quadrants = list(
            product(
                (slice(0, row), slice(row, mask.shape[0])),
                (slice(0, column), slice(column, mask.shape[1])),
            )
        )
        lit = bounding_box(pred)  # most maps are exactly 0 on most of the frame
        self.counts = np.empty((4, 2, THRESHOLDS))
        for counts, quadrant in zip(self.counts, self.quadrants, strict=True):
            shared = _overlap(quadrant, box)
            counts[1] = _histogram(pred[shared][mask[shared].view(bool)])
            counts[0] = _histogram(pred[_overlap(quadrant, lit)]) - counts[1]
            counts[0, 0] += pred[quadrant].size - counts.sum()
        self.ground, self.object = self.counts.sum(0)

        self.values = np.arange(THRESHOLDS) / 255
        low, high = self.values[np.flatnonzero(self.ground + self.object)[[0, -1]]]
        if low != high:
            self.values = ((self.values - low) / (high - low)).clip(0, 1)

    def mae(self) -> float:
        errors = self.ground @ self.values + self.object @ (1 - self.values)
        return errors / self.pred.size

    def s_measure(self) -> float:
        share = self.object.sum() / self.pred.size
        if share in (0, 1):
            return 1 - self.mae()
        by_object = share * _uniformity(self.object, self.values)
        by_object += (1 - share) * _uniformity(self.ground, 1 - self.values)
        by_region = sum(
            counts.sum() / self.pred.size * self._similarity(counts, quadrant)
            for counts, quadrant in zip(self.counts, self.quadrants, strict=True)
            if counts.any()
        )
        return max(0.0, (by_object + by_region) / 2)

    def _similarity(self, counts: np.ndarray, quadrant: Window) -> float:
        both, size = counts.sum(0), counts.sum()
        y = counts[1].sum() / size
        if y in (0, 1):
            # The score is 1 if the map is flat here too, else 0. The reference
            # decides "flat" by a variance of exactly 0, which for a value such as
            # 0.3 hangs on the rounding of its mean, so that sum is repeated.
            present = self.values[both > 0]
            if len(present) > 1:
                return 0.0
            if present[0] in (0, 1):
                return 1.0
            return float(self.values[self.pred][quadrant].mean() == present[0])
        x = both @ self.values / size
        centred = self.values - x
        variances = (both @ centred**2 + size * y * (1 - y)) / (size - 1 + EPS)
        covariance = (counts[1] * (1 - y) - counts[0] * y) @ centred / (size - 1 + EPS)
        return 4 * x * y * covariance / ((x * x + y * y) * variances + EPS)

    def threshold_scores(self) -> dict[str, np.ndarray]:
        """Scores at thresholds 0 to 255, then the adaptive one, then above 0.5."""
        bins = (self.values * 255).astype(np.uint8)  # truncated, as the reference does
        first_positive = np.concatenate(
            [
                np.searchsorted(bins, np.arange(THRESHOLDS)),
                [np.searchsorted(self.values, self._adaptive_threshold())],
                [np.searchsorted(self.values, 0.5, side="right")],
            ]
        )
        fp, tp = (
            np.append(counts[::-1].cumsum()[::-1], 0)[first_positive]
            for counts in (self.ground, self.object)
        )
        area = self.object.sum()
        precision, recall = _ratio(tp, tp + fp), _ratio(tp, area)
        return {
            "precision": precision,
            "recall": recall,
            "fm": _ratio(
                (1 + BETA_SQUARED) * precision * recall,
                BETA_SQUARED * precision + recall,
            ),
            "dice": _ratio(2 * tp, tp + fp + area),
            "iou": _ratio(tp, fp + area),
            "em": _alignment(tp, fp, area, self.pred.size) / (self.pred.size - 1 + EPS),
        }

    def _adaptive_threshold(self) -> float:
        both = self.ground + self.object
        threshold = 2 * (both @ self.values) / self.pred.size
        if threshold and np.abs(self.values[both > 0] - threshold).min() < 1e-12:
            threshold = 2 * self.values[self.pred].mean()  # a tie: round as NumPy does
        return min(threshold, 1.0)


def bounding_box(mask: np.ndarray) -> Window:
    """The rows and columns that hold every non-zero pixel of a uint8 image."""
    left, top, width, height = cv2.boundingRect(mask)
    return slice(top, top + height), slice(left, left + width)


def _overlap(first: Window, second: Window) -> Window:
    rows, columns = (
        slice(max(a.start, b.start), min(a.stop, b.stop))
        for a, b in zip(first, second, strict=True)
    )
    return rows, columns


def _past_centroid(mask: np.ndarray, box: Window) -> tuple[int, int]:
    """The first row and column of the lower right quadrant."""
    if not mask[box].size:
        return 0, 0
    totals = [
        cv2.reduce(mask[box], axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
        for axis in (1, 0)
    ]
    row, column = (
        round(np.arange(span.start, span.stop) @ total / total.sum()) + 1
        for span, total in zip(box, totals, strict=True)
    )
    return row, column


def _histogram(pixels: np.ndarray) -> np.ndarray:
    # Read as four channels, a run of one value feeds four counters in turn, which
    # is twice as fast as OpenCV's single one. Pillow also counts in integers.
    flat = pixels.ravel()
    groups = len(flat) // 4
    counts = np.bincount(flat[4 * groups :], minlength=THRESHOLDS)
    if groups:
        image = Image.frombuffer("RGBA", (groups, 1), flat, "raw", "RGBA", 0, 1)
        counts += np.array(image.histogram()).reshape(4, -1).sum(0)
    return counts


def _uniformity(counts: np.ndarray, values: np.ndarray) -> float:
    size = counts.sum()
    mean = counts @ values / size
    spread = np.sqrt(counts @ (values - mean) ** 2 / max(size - 1, 1))
    return 2 * mean / (mean * mean + 1 + spread + EPS)


def _alignment(tp: np.ndarray, fp: np.ndarray, area: float, size: int) -> np.ndarray:
    """The sum of E-measure's enhanced alignment matrix, at each threshold."""
    if area == 0:
        return size - fp
    if area == size:
        return tp
    pixels = np.stack([tp, fp, area - tp, size - area - fp])  # (4, thresholds)
    pred = np.array([[1], [1], [0], [0]]) - (tp + fp) / size
    truth = np.array([[1], [0], [1], [0]]) - area / size
    aligned = 2 * pred * truth / (pred * pred + truth * truth + EPS)
    return (pixels * (aligned + 1) ** 2 / 4).sum(0)


def _ratio(top: np.ndarray, bottom: np.ndarray | float) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)
