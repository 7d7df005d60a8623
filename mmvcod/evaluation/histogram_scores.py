"""Every score but weighted F, from how often each map value meets the mask.

The formulas follow the MATLAB toolboxes as PySODMetrics restates them, with
their conventions: sample variances, E divided by N - 1, and ``EPS`` terms.
"""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from PIL import Image

from mmvcod.evaluation.scores import THRESHOLDS

EPS = float(np.spacing(1))
BETA_SQUARED = 0.3
_LEVELS = np.arange(THRESHOLDS)
_MANY_PIXELS = 100_000  # from here on, Pillow's speed makes up for its overhead
_IN_MAP, _IN_MASK = np.array([[1.0, 1, 0, 0], [1, 0, 1, 0]])[:, :, None]

Window = tuple[slice, slice]


class JointHistogram:
    """Counts of map values on the ground and on the object.

    Attributes:
        ground: How many of its pixels have each of the 256 levels.
        object: The same for the object.
        values: What each level is worth after the min-max stretch.
        lowest: The level that is worth 0.
        step: What each level above it adds.
    """

    def __init__(self, pred: np.ndarray, mask: np.ndarray, boxes: list[Window]) -> None:
        """Take a uint8 map, a 0/1 uint8 mask, and its ``object_boxes``."""
        self.pred, self._mask, self._boxes = pred, mask, boxes
        left, top, width, height = cv2.boundingRect(pred)  # many maps are mostly 0
        self._lit = slice(top, top + height), slice(left, left + width)
        # Whole rows need no copy, which is worth counting some more zeros.
        shown = pred[self._lit[0] if 3 * width > 2 * pred.shape[1] else self._lit]
        self._totals = np.empty((2, THRESHOLDS))
        self.ground, self.object = self._totals
        self.object[:] = sum(_histogram(pred[box], mask[box]) for box in boxes)
        self.ground[:] = _histogram(shown) - self.object
        self.ground[0] += pred.size - shown.size

        self.values, self.lowest, self.step = _LEVELS / 255, 0, 1 / 255
        present = (self.ground + self.object).nonzero()[0]
        if len(present) > 1:
            self.lowest, self.step = int(present[0]), 1 / int(present[-1] - present[0])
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
            size / self.pred.size * self._similarity(quadrant, size)
            for quadrant in _quadrants(self._mask, self._boxes)
            if (size := self.pred[quadrant].size)
        )
        return max(0.0, (by_object + by_region) / 2)

    def _similarity(self, quadrant: Window, size: int) -> float:
        # Sums of levels are whole numbers, so nothing is rounded until they are scaled.
        shown = self.pred[_overlap(quadrant, self._lit)]
        total = round(cv2.sumElems(shown)[0]) if shown.size else 0
        squares = round(cv2.norm(shown, cv2.NORM_L2SQR)) if shown.size else 0
        spread = size * squares - total * total
        area = on_object = 0
        for shared in (_overlap(quadrant, box) for box in self._boxes):
            if (mask := self._mask[shared]).size:
                area += cv2.countNonZero(mask)
                on_object += round(cv2.sumElems(self.pred[shared] * mask)[0])
        if area in (0, size):
            # The score is 1 if the map is flat here too, else 0. The reference
            # decides "flat" by a variance of exactly 0, which for a value such as
            # 0.3 hangs on the rounding of its mean, so that sum is repeated.
            if spread:
                return 0.0
            if (value := self.values[total // size]) in (0, 1):
                return 1.0
            return float(self.values[self.pred][quadrant].mean() == value)
        x, y = (total - size * self.lowest) * self.step / size, area / size
        scale = size * (size - 1 + EPS)
        variances = (spread * self.step**2 + area * (size - area)) / scale
        covariance = (size * on_object - area * total) * self.step / scale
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
        return min(float(threshold), 1.0)


def object_boxes(
    mask: np.ndarray, gap: int, box: Window | None = None
) -> Iterator[Window]:
    """Boxes around a mask's objects, joined where within ``gap`` rows and columns."""
    box = box or (slice(0, None), slice(0, None))
    for axis in (0, 1):
        filled = mask[box].max(1 - axis).nonzero()[0] + box[axis].start
        if not len(filled):
            return
        gaps = (filled[1:] - filled[:-1] > gap).nonzero()[0]
        for part in np.split(filled, gaps + 1) if len(gaps) else [filled]:
            span = slice(int(part[0]), int(part[-1]) + 1)
            box = (box[0], span) if axis else (span, box[1])
            if len(gaps):
                yield from object_boxes(mask, gap, box)
        if len(gaps):
            return
    yield box


def _overlap(first: Window, second: Window) -> Window:
    return (
        slice(max(first[0].start, second[0].start), min(first[0].stop, second[0].stop)),
        slice(max(first[1].start, second[1].start), min(first[1].stop, second[1].stop)),
    )


def _quadrants(mask: np.ndarray, boxes: list[Window]) -> Iterator[Window]:
    """S-measure's four regions, which meet just past the object's centroid."""
    moments, area = [0, 0], 0
    for box in boxes:
        for axis, span in enumerate(box):
            lines = cv2.reduce(mask[box], 1 - axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
            moments[axis] += int(np.arange(span.start, span.stop) @ lines.ravel())
        area += int(lines.sum())
    row, column = (round(moment / area) + 1 for moment in moments)
    return product(
        (slice(0, row), slice(row, mask.shape[0])),
        (slice(0, column), slice(column, mask.shape[1])),
    )


def _histogram(pixels: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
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
