"""The one scorer, behind the MMEngine metric and the command line."""

import numpy as np

from mmvcod.errors import InputError
from mmvcod.evaluation.reference import score_with_pysodmetrics
from mmvcod.evaluation.scores import Scores


def score_frame(pred: np.ndarray, gt: np.ndarray) -> Scores:
    """Score a uint8 map against a bool mask of the same ``(H, W)``."""
    if pred.dtype != np.uint8 or gt.dtype != bool:
        raise InputError(f"Need a uint8 map and a bool mask: {pred.dtype}, {gt.dtype}")
    if pred.shape != gt.shape or pred.ndim != 2 or not pred.size:
        raise InputError(f"Need two images of one (H, W): {pred.shape}, {gt.shape}")
    return score_with_pysodmetrics(pred, gt)
