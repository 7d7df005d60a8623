"""Resizing for a vision transformer, which takes any whole number of patches."""

import cv2
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmvcod.errors import InputError

_MAX_PATCHES = 2**14  # attention grows with the square of it


@TRANSFORMS.register_module()
class ResizeToPatches(BaseTransform):
    """Resize a frame to about the same number of patches, whatever its shape.

    Args:
        patches: How many patches the frame is to cover.
        patch_size: A patch's side in pixels.
    """

    def __init__(self, patches: int, patch_size: int = 14) -> None:
        if not (1 <= patches <= _MAX_PATCHES and 1 <= patch_size <= 64):
            raise InputError(
                f"ResizeToPatches takes up to {_MAX_PATCHES} patches of up to 64 "
                f"pixels, not {patches} of {patch_size}"
            )
        self.patches, self.patch_size = patches, patch_size

    def transform(self, results: dict) -> dict:
        height, width = results["img"].shape[:2]
        scale = (self.patches / (height * width)) ** 0.5
        size = [
            min(max(round(side * scale), 4), self.patches) * self.patch_size
            for side in (width, height)
        ]
        how = cv2.INTER_AREA if size[0] < width else cv2.INTER_CUBIC
        results["img"] = cv2.resize(results["img"], size, interpolation=how)
        results["img_shape"] = results["img"].shape[:2]
        for key in results.get("seg_fields", []):
            results[key] = cv2.resize(
                results[key], size, interpolation=cv2.INTER_NEAREST_EXACT
            )
        return results
