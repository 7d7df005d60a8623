"""Second targets for training, made from the augmented frame and its mask.

Both go to ``gt_edge_map``, which mmseg packs and pads like the mask. Put them after
flips, crops and rotations. The authors make theirs at the source's size; a resize that
comes later takes the target along.
"""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.datasets.transforms import GenerateEdge
from mmseg.registry import TRANSFORMS

from mmvcod.datasets.transforms.loading import UNLABELLED


@TRANSFORMS.register_module()
class EdgeTarget(GenerateEdge):
    """mmseg's ``GenerateEdge``, which also ignores the pixels that the mask ignores.

    The outline is one or two pixels wide, and is then dilated by a square of
    ``edge_width`` pixels.
    """

    def transform(self, results: dict) -> dict:
        edge = super().transform(results)["gt_edge_map"]
        return _with_target(results, edge)


@TRANSFORMS.register_module()
class GradientTarget(BaseTransform):
    """The frame's Canny edges inside the mask: DGNet's object gradient.

    Put it before any change of colour, since the thresholds are absolute.

    Args:
        thresholds: Canny's lower and upper threshold.
    """

    def __init__(self, thresholds: tuple[float, float] = (64, 128)) -> None:
        self.thresholds = thresholds

    def transform(self, results: dict) -> dict:
        edges = cv2.Canny(np.ascontiguousarray(results["img"]), *self.thresholds)
        return _with_target(results, (edges > 0) & (results["gt_seg_map"] == 1))


def _with_target(results: dict, target: np.ndarray) -> dict:
    ignored = results["gt_seg_map"] == UNLABELLED
    results["gt_edge_map"] = np.where(ignored, UNLABELLED, target).astype(np.uint8)
    results["seg_fields"] = [*results.get("seg_fields", []), "gt_edge_map"]
    return results
