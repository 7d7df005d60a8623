"""Scoring with PySODMetrics, the library that the paper uses."""

import numpy as np
import py_sod_metrics as sod

from mmvcod.evaluation.scores import Scores


class _Smeasure(sod.Smeasure):
    def ssim(self, pred: np.ndarray, gt: np.ndarray) -> float:
        # An object in the last row or column leaves quadrants with no pixels.
        # Their weight is 0, but the library's NaN would spoil every average.
        return super().ssim(pred, gt) if pred.size else 0.0


def score_with_pysodmetrics(pred: np.ndarray, gt: np.ndarray) -> Scores:
    overlap = sod.FmeasureV2(
        {
            "fm": sod.FmeasureHandler(with_dynamic=True, with_adaptive=True, beta=0.3),
            "dice": sod.DICEHandler(True, False, with_binary=True),
            "iou": sod.IOUHandler(True, False, with_binary=True),
            "precision": sod.PrecisionHandler(True, False),
            "recall": sod.RecallHandler(True, False),
        }
    )
    grey_gt = gt.astype(np.uint8) * 255  # the library reads 0/1 as empty
    found = {}
    for metric in (
        _Smeasure(),
        sod.WeightedFmeasure(),
        sod.MAE(),
        sod.Emeasure(),
        overlap,
    ):
        metric.step(pred, grey_gt)
        found.update(metric.get_results())

    scalars = {
        **{name: found[name] for name in ("sm", "wfm", "mae")},
        "em_adp": found["em"]["adp"],
        "fm_adp": found["fm"]["adaptive"],
        "dice_bin": found["dice"]["binary"],
        "iou_bin": found["iou"]["binary"],
    }
    # The library's curves run from threshold 255 down.
    curves = {name: found[name]["dynamic"][::-1] for name in overlap.get_results()}
    return Scores.of(scalars, {**curves, "em": found["em"]["curve"][::-1]})
