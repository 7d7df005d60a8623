"""Weighted F-measure (Margolin et al., CVPR 2014), from windows around the objects."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from mmvcod.evaluation.histogram_scores import EPS, JointHistogram, Window, bounding_box

_BLUR_REACH = 3
_BLUR = cv2.getGaussianKernel(2 * _BLUR_REACH + 1, 5)
_TOLERANCE = 5e-7
# Steps to the nearest object pixel from within the blur's reach, nearest first.
# Among equals SciPy's distance transform takes the leftmost, then the topmost.
_STEPS = sorted(
    (step for step in product(range(-4, 5), repeat=2) if 0 < math.hypot(*step) < 4.25),
    key=lambda step: (step[0] ** 2 + step[1] ** 2, step[1], step[0]),
)


def weighted_f(histogram: JointHistogram, mask: np.ndarray, box: Window) -> float:
    """Take the frame's histogram, its 0/1 uint8 mask, and the mask's bounding box."""
    area = histogram.object.sum()
    if area == 0:
        return 0.0
    pred, values = histogram.pred, histogram.values
    missed = sum(
        _missed(pred[window], mask[window], 1 - values)
        for window in _windows(mask, box, _BLUR_REACH + 1)
    )
    # An error d pixels from the object weighs 2 - 0.5 ** (d / 5). The score is
    # 2 found / (area + found + false) with false >= plain, so taking the weight as
    # 2 past ``reach`` moves it by at most slope * 0.5 ** (reach / 5).
    found, plain = max(area - missed, 0), histogram.ground @ values
    slope = 2 * found * plain / (area + found + plain) ** 2
    false = 2 * plain
    if slope > _TOLERANCE:
        reach = int(5 * np.log2(slope / _TOLERANCE)) + 1
        for window in _windows(mask, box, reach):
            false -= _discount(pred[window], mask[window], values)
    recall, precision = found / area, found / (found + false + EPS)
    return 2 * recall * precision / (recall + precision + EPS)


def _windows(mask: np.ndarray, box: Window, margin: int) -> Iterator[Window]:
    """Windows that share no pixel and hold all within ``margin`` of the objects."""
    for axis in (0, 1):
        filled = np.flatnonzero(mask[box].max(1 - axis)) + box[axis].start
        gaps = np.flatnonzero(np.diff(filled) > 2 * margin)
        if len(gaps):
            for part in np.split(filled, gaps + 1):
                span = slice(part[0], part[-1] + 1)
                yield from _windows(
                    mask, (box[0], span) if axis else (span, box[1]), margin
                )
            return
        span = slice(filled[0], filled[-1] + 1)
        box = (box[0], span) if axis else (span, box[1])
    rows, columns = (slice(max(s.start - margin, 0), s.stop + margin) for s in box)
    yield rows, columns


def _missed(pred: np.ndarray, mask: np.ndarray, errors: np.ndarray) -> float:
    """The object's error, where each pixel may take its neighbourhood's if lower."""
    border = (4,) * 4  # so that no step leaves the array
    inside = cv2.copyMakeBorder(mask, *border, cv2.BORDER_CONSTANT, value=0)
    filled = cv2.copyMakeBorder(pred, *border, cv2.BORDER_CONSTANT, value=0)
    near = cv2.dilate(mask, np.ones((len(_BLUR),) * 2, np.uint8)) - mask
    near = cv2.copyMakeBorder(near, *border, cv2.BORDER_CONSTANT, value=0)

    # Ground within the blur's reach takes the value of its nearest object pixel.
    pending = np.flatnonzero(near.view(bool))
    is_object, levels = inside.view(bool).ravel(), filled.ravel()
    for down, right in _STEPS:
        if not len(pending):
            break
        sources = pending + (down * inside.shape[1] + right)
        found = is_object[sources]
        levels[pending[found]] = levels[sources[found]]
        pending = pending[~found]

    error = cv2.LUT(filled[4:-4, 4:-4], errors.astype(np.float32))
    blurred = cv2.sepFilter2D(error, -1, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
    return cv2.mean(cv2.min(error, blurred, blurred), mask)[0] * cv2.countNonZero(mask)


def _discount(pred: np.ndarray, mask: np.ndarray, values: np.ndarray) -> float:
    """How far the ground's weighted error falls short of twice its plain error."""
    # Beyond both the object and the map's non-zero values there is nothing to weigh.
    last_zero = int(np.searchsorted(values, 0, side="right")) - 1
    window = bounding_box(
        cv2.threshold(pred, last_zero, 1, cv2.THRESH_BINARY)[1] | mask
    )
    ground = 1 - mask[window]
    weight = _distances(ground)
    cv2.threshold(weight, 300, 0, cv2.THRESH_TRUNC, weight)  # denormals are slow
    weight *= np.float32(np.log(0.5) / 5)
    np.exp(weight, out=weight)
    weight *= cv2.LUT(pred[window] * ground, values.astype(np.float32))
    return cv2.sumElems(weight)[0]


def _distances(ground: np.ndarray) -> np.ndarray:
    # Intel's version is no faster, and its last bits vary from run to run.
    # The switch belongs to this thread alone.
    uses_ipp = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        return cv2.distanceTransform(ground, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    finally:
        cv2.ipp.setUseIPP(uses_ipp)
