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
_LEVELS = np.arange(THRESHOLDS)
_MANY_PIXELS = 150_000  # from here on, Pillow's speed makes up for its overhead
_IN_MAP, _IN_MASK = np.array([[1.0, 1, 0, 0], [1, 0, 1, 0]])[:, :, None]

Window = tuple[slice, slice]


class JointHistogram:
    """Counts of map values on ground and object, in S-measure's four quadrants.

    Attributes:
        counts: ``(quadrant, ground | object, 256)``.
        values: What each of the 256 levels is worth after the min-max stretch.
        lowest: The level that is worth 0.
        step: What each level above it adds.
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
        left, top, width, height = cv2.boundingRect(pred)  # many maps are mostly 0
        lit = slice(top, top + height), slice(left, left + width)
        self.counts = np.empty((4, 2, THRESHOLDS))
        for counts, quadrant in zip(self.counts, self.quadrants, strict=True):
            shared, shown = _overlap(quadrant, box), pred[_overlap(quadrant, lit)]
            counts[1] = _histogram(pred[shared], mask[shared])
            counts[0] = _histogram(shown) - counts[1]
            counts[0, 0] += pred[quadrant].size - shown.size
        self.ground, self.object = self._totals = self.counts.sum(0)

        self.values, self.lowest, self.step = _LEVELS / 255, 0, 1 / 255
        present = (self.ground + self.object).nonzero()[0]
        if len(present) > 1:
            self.lowest, self.step = int(present[0]), 1 / (present[-1] - present[0])
            low, high = self.values[present[0]], self.values[present[-1]]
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
            size / self.pred.size * self._similarity(counts, quadrant, size)
            for counts, quadrant in zip(self.counts, self.quadrants, strict=True)
            if (size := self.pred[quadrant].size)
        )
        return max(0.0, (by_object + by_region) / 2)

    def _similarity(self, counts: np.ndarray, quadrant: Window, size: int) -> float:
        both, y = counts[0] + counts[1], float(counts[1].sum()) / size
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
        first_positive = np.empty(THRESHOLDS + 2, np.intp)
        first_positive[:-2] = bins.searchsorted(_LEVELS)
        first_positive[-2] = self.values.searchsorted(self._adaptive_threshold())
        first_positive[-1] = self.values.searchsorted(0.5, side="right")
        from_top = np.zeros((2, THRESHOLDS + 1))
        self._totals[:, ::-1].cumsum(1, out=from_top[:, 1:])
        fp, tp = from_top.take(THRESHOLDS - first_positive, 1)
        area = from_top[1, -1]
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
    rows = mask.max(1).nonzero()[0]  # on a sparse image, faster than OpenCV's
    if not len(rows):
        return slice(0, 0), slice(0, 0)
    span = slice(int(rows[0]), int(rows[-1]) + 1)
    columns = mask[span].max(0).nonzero()[0]
    return span, slice(int(columns[0]), int(columns[-1]) + 1)


def _overlap(first: Window, second: Window) -> Window:
    return (
        slice(max(first[0].start, second[0].start), min(first[0].stop, second[0].stop)),
        slice(max(first[1].start, second[1].start), min(first[1].stop, second[1].stop)),
    )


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


def _histogram(pixels: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    if mask is not None and mask.size >= _MANY_PIXELS:  # scattered objects fill little
        box = bounding_box(mask)
        pixels, mask = pixels[box], mask[box]
    if not pixels.size:
        return np.zeros(THRESHOLDS)
    if pixels.size < _MANY_PIXELS:
        return cv2.calcHist([pixels], [0], mask, [THRESHOLDS], [0, THRESHOLDS]).ravel()
    # Read as four channels, a run of one value feeds four counters in turn, which
    # is twice as fast as OpenCV's single one. Pillow also counts in integers.
    flat = pixels.ravel() if mask is None else pixels[mask.view(bool)]
    groups = len(flat) // 4
    counts = np.bincount(flat[4 * groups :], minlength=THRESHOLDS)
    if groups:
        image = Image.frombuffer("RGBA", (groups, 1), flat, "raw", "RGBA", 0, 1)
        counts += np.fromiter(image.histogram(), np.int64).reshape(4, -1).sum(0)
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
    pixels = np.array([tp, fp, area - tp, size - area - fp])  # (4, thresholds)
    pred, truth = _IN_MAP - (tp + fp) / size, _IN_MASK - area / size
    aligned = 2 * pred * truth / (pred * pred + truth * truth + EPS)
    return (pixels * (aligned + 1) ** 2 / 4).sum(0)


def _ratio(top: np.ndarray, bottom: np.ndarray | float) -> np.ndarray:
    """0 where both are 0, which is wherever ``bottom`` is."""
    return top / np.maximum(bottom, 1e-300)
