"""The one scorer, behind the MMEngine metric and the command line."""

import numpy as np

from mmvcod.errors import InputError, require_pysodmetrics
from mmvcod.evaluation.histogram_scores import JointHistogram, object_boxes
from mmvcod.evaluation.scores import THRESHOLDS, Scores
from mmvcod.evaluation.weighted_f import GAP, weighted_f

BACKENDS = ("fast", "pysodmetrics")


def score_frame(pred: np.ndarray, gt: np.ndarray, backend: str = "fast") -> Scores:
    """Score one map, after stretching it to 0..1 as the published tables do.

    Args:
        pred: The map, uint8, ``(H, W)``.
        gt: The mask, bool, of the same shape.
        backend: ``fast``, or ``pysodmetrics``, which it matches within 1e-6.
    """
    if pred.dtype != np.uint8 or gt.dtype != bool:
        raise InputError(f"Need a uint8 map and a bool mask: {pred.dtype}, {gt.dtype}")
    if pred.shape != gt.shape or pred.ndim != 2 or not pred.size:
        raise InputError(f"Need two images of one (H, W): {pred.shape}, {gt.shape}")
    if backend not in BACKENDS:
        raise InputError(f"No back end '{backend}'. Choose from {', '.join(BACKENDS)}.")
    if backend == "pysodmetrics":
        require_pysodmetrics()
        from mmvcod.evaluation import reference  # slow to import

        return reference.score_with_pysodmetrics(pred, gt)

    mask = np.ascontiguousarray(gt).view(np.uint8)
    boxes = list(object_boxes(mask, GAP))
    if any(mask[box].max() > 1 for box in boxes):  # Pillow's bools hold 255 for True
        mask = np.minimum(mask, 1)
    histogram = JointHistogram(np.ascontiguousarray(pred), mask, boxes)
    at = histogram.threshold_scores()
    adaptive, half = THRESHOLDS, THRESHOLDS + 1
    scalars = {
        "sm": histogram.s_measure(),
        "wfm": weighted_f(histogram, mask, boxes),
        "mae": histogram.mae(),
        "em_adp": at["em"][adaptive],
        "fm_adp": at["fm"][adaptive],
        "dice_bin": at["dice"][half],
        "iou_bin": at["iou"][half],
    }
    return Scores.of(scalars, {name: at[name][:THRESHOLDS] for name in at})
