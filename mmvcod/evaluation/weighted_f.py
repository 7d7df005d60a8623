"""Weighted F-measure (Margolin et al., CVPR 2014), from windows around the objects.

An error d pixels from the object weighs 2 - 0.5 ** (d / 5). Far away that is 2, so
distances, which cost most of the time, are computed only where they move the score.
"""

import math
from itertools import product

import cv2
import numpy as np

from mmvcod.evaluation.histogram_scores import EPS, JointHistogram, Window, object_boxes

_BLUR = cv2.getGaussianKernel(7, 5)
_NEAR = 4  # no pixel that the blur reaches has its nearest object pixel further off
_DECAY = math.log(0.5) / 5
_LONGEST_REACH = 103  # follows from _FAR_TOLERANCE
GAP = 2 * _LONGEST_REACH  # objects further apart have windows that share no pixel
_OFFSETS = np.arange(float(_LONGEST_REACH), 0, -1)
_WEIGHTS = np.exp(_DECAY * _OFFSETS)
# How far the score may move by what lies beyond the windows, and by trimming them.
_FAR_TOLERANCE, _TRIM_TOLERANCE = 3e-7, 6e-7


def _steps_by_length() -> np.ndarray:
    """``(down | right, 8, squared length)``: the steps of each length, the best last.

    Among equals, SciPy's distance transform takes the leftmost, then the topmost.
    """
    table = np.zeros((2, 8, 19), np.intp)
    for right, down in product(range(_NEAR, -_NEAR - 1, -1), repeat=2):
        if (length := down * down + right * right) < table.shape[2]:
            steps = table[:, :, length]
            steps[:] = np.c_[steps[:, 1:], [down, right]]
    return table


_STEPS = _steps_by_length()
_PREFERENCE = np.arange(1, 9, dtype=np.uint8)[:, None]


def weighted_f(
    histogram: JointHistogram, mask: np.ndarray, boxes: list[Window]
) -> float:
    """Take the frame's histogram, its 0/1 uint8 mask, and boxes ``GAP`` apart."""
    area = histogram.object.sum()
    if area == 0:
        return 0.0
    pred, values = histogram.pred, histogram.values
    # The score is 2 found / (area + found + false), with found <= area and
    # false >= plain. That bounds how far a change in ``false`` can move it.
    plain = histogram.ground @ values
    slope = 2 * area / (2 * area + plain) ** 2
    reach = _NEAR + int(math.log(1 + slope * plain / _FAR_TOLERANCE) / -_DECAY)
    if 3 * reach < GAP:  # windows this small may part the objects further
        boxes = [part for box in boxes for part in object_boxes(mask, 2 * reach, box)]
    allowance = _TRIM_TOLERANCE / slope / len(boxes) / histogram.step

    # The windows' discounts include the object's own pixels, which are no ground.
    found, false = area, 2 * plain + histogram.object @ values
    errors = (1 - values).astype(np.float32)
    for group in boxes:
        outer = _grown(group, reach)
        levels = pred[outer] - histogram.lowest if histogram.lowest else pred[outer]
        inner = _within(group, outer)
        kept, unsure = _trimmed(levels, inner, allowance)
        distances = _distances(mask[outer][kept] ^ 1)
        near = _grown(_within(inner, kept), _NEAR)
        found -= _missed(
            pred[outer][kept][near], mask[outer][kept][near], distances[near], errors
        )
        false -= (_discount(levels, kept, distances) + unsure / 2) * histogram.step
    hits = max(float(found), 0)
    recall, precision = hits / area, hits / (hits + false + EPS)
    return 2 * recall * precision / (recall + precision + EPS)


def _grown(box: Window, margin: int) -> Window:
    rows, columns = box
    return (
        slice(max(rows.start - margin, 0), rows.stop + margin),
        slice(max(columns.start - margin, 0), columns.stop + margin),
    )


def _within(box: Window, window: Window) -> Window:
    (rows, columns), top, left = box, window[0].start, window[1].start
    return (
        slice(rows.start - top, rows.stop - top),
        slice(columns.start - left, columns.stop - left),
    )


def _trimmed(levels: np.ndarray, box: Window, allowance: float) -> tuple[Window, float]:
    """A window, and the most that ``_discount`` misses beyond it: twice ``allowance``.

    Take a pixel k beyond an edge that is r from the box and, there, D from the
    object. Its distance is at most D + k, which is assumed, and at least
    sqrt(D² + 2kr + k²). The two discounts differ by at most k / (e r) times that
    at the distance r + k.
    """
    spans, unsure = [], 0.0
    for axis, span in enumerate(box):
        sums = cv2.reduce(levels, 1 - axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
        margins = []
        for lines in (sums[: span.start], sums[: span.stop - 1 : -1]):  # far to near
            first = len(_OFFSETS) - len(lines)
            droppable = (lines * _WEIGHTS[first:])[:-_NEAR]
            errors = droppable.cumsum().cumsum() / _OFFSETS[first + 1 : 1 - _NEAR]
            dropped = int(errors.searchsorted(allowance * math.e / 2))
            unsure += errors[dropped - 1] / math.e if dropped else 0.0
            margins.append(len(lines) - dropped)
        spans.append(slice(span.start - margins[0], span.stop + margins[1]))
    return (spans[0], spans[1]), unsure


def _missed(
    pred: np.ndarray, mask: np.ndarray, distances: np.ndarray, errors: np.ndarray
) -> float:
    """The object's error, where each pixel may take its neighbourhood's if lower."""
    inside, filled = (  # with a border, so that no step leaves the array
        cv2.copyMakeBorder(image, *(_NEAR,) * 4, cv2.BORDER_CONSTANT, value=0)
        for image in (mask, pred)
    )
    # Ground within the blur's reach takes the value of its nearest object pixel.
    near = np.greater(distances < 4.3, mask.view(bool))
    rows, columns = np.divmod(near.ravel().nonzero()[0], near.shape[1])
    lengths = (distances[rows, columns] ** 2 + 0.5).astype(np.intp)
    ground = (rows + _NEAR) * inside.shape[1] + columns + _NEAR
    sources = (_STEPS[0] * inside.shape[1] + _STEPS[1]).take(lengths, 1) + ground
    best = (inside.take(sources) * _PREFERENCE).max(0, initial=1) - 1
    filled.put(ground, filled.take(sources[best, np.arange(len(ground))]))

    error = cv2.LUT(filled[_NEAR:-_NEAR, _NEAR:-_NEAR], errors)
    blurred = cv2.sepFilter2D(error, -1, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
    cv2.min(error, blurred, blurred)
    np.multiply(blurred, mask, out=blurred)
    return cv2.sumElems(blurred)[0]


def _discount(levels: np.ndarray, kept: Window, distances: np.ndarray) -> float:
    """How far the ground's weighted error falls short of twice its plain error."""
    cv2.threshold(distances, 300, 0, cv2.THRESH_TRUNC, distances)  # denormals are slow
    distances *= np.float32(_DECAY)
    top, bottom = kept[0].start, levels.shape[0] - kept[0].stop
    left, right = kept[1].start, levels.shape[1] - kept[1].stop
    weight = cv2.copyMakeBorder(
        cv2.exp(distances), top, bottom, left, right, cv2.BORDER_REPLICATE
    )
    np.multiply(weight, levels, out=weight)
    by_row = np.einsum("ij,j->i", weight, _fading(left, right, levels.shape[1]))
    return by_row.astype(float) @ _fading(top, bottom, levels.shape[0])


def _fading(before: int, after: int, size: int) -> np.ndarray:
    """1, except in the first and last lines, where it falls off as weights do."""
    factors = np.ones(size, np.float32)
    factors[:before] = _WEIGHTS[len(_WEIGHTS) - before :]
    factors[size - after :] = _WEIGHTS[::-1][:after]
    return factors


def _distances(ground: np.ndarray) -> np.ndarray:
    # Intel's version is no faster, and its last bits vary from run to run.
    # The switch belongs to this thread alone.
    uses_ipp = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        return cv2.distanceTransform(ground, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    finally:
        cv2.ipp.setUseIPP(uses_ipp)
