"""Resizing that keeps a mask on its object."""

import cv2
from mmseg.datasets.transforms import Resize
from mmseg.registry import TRANSFORMS


@TRANSFORMS.register_module()
class AlignedResize(Resize):
    """mmseg's ``Resize``, with masks sampled at pixel centres, as frames are.

    ``Resize`` samples masks at pixel corners, which moves them by up to half a
    pixel. On a small animal, that costs several points of IoU.
    """

    def _resize_seg(self, results: dict) -> None:
        size = results["img"].shape[1::-1]  # the frame has been resized already
        for key in results.get("seg_fields", []):
            results[key] = cv2.resize(
                results[key], size, interpolation=cv2.INTER_NEAREST_EXACT
            )
