"""Second targets for training, made from the augmented frame and its mask.

Both go to ``gt_edge_map``, which mmseg packs and pads like the mask. Put them after
the last transform that moves pixels.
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
        edge[results["gt_seg_map"] == self.ignore_index] = self.ignore_index
        return results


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
        mask = results["gt_seg_map"]
        edges = cv2.Canny(np.ascontiguousarray(results["img"]), *self.thresholds)
        target = ((edges > 0) & (mask == 1)).astype(np.uint8)
        target[mask == UNLABELLED] = UNLABELLED
        results["gt_edge_map"] = target
        return results
