"""The augmentation of SINet-V2 and its successors that mmseg does not have."""

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from PIL import Image, ImageEnhance


@TRANSFORMS.register_module()
class RandomBorderCrop(BaseTransform):
    """Keep the middle of a frame and its mask.

    Args:
        border: The most pixels that the height, and the width, may lose.
    """

    def __init__(self, border: int = 30) -> None:
        self.border = border

    def transform(self, results: dict) -> dict:
        window = []
        for side in results["img"].shape[:2]:
            lost = min(np.random.randint(1, self.border + 1), side // 2)
            window.append(slice(lost // 2, side - (lost + 1) // 2))
        for key in ("img", *results.get("seg_fields", [])):
            results[key] = results[key][tuple(window)]
        results["img_shape"] = results["img"].shape[:2]
        return results


@TRANSFORMS.register_module()
class RandomEnhance(BaseTransform):
    """Apply Pillow's four enhancements, each by a factor drawn from its range."""

    def __init__(
        self,
        brightness: tuple[float, float] = (0.5, 1.5),
        contrast: tuple[float, float] = (0.5, 1.5),
        colour: tuple[float, float] = (0.0, 2.0),
        sharpness: tuple[float, float] = (0.0, 3.0),
    ) -> None:
        self.ranges = {
            ImageEnhance.Brightness: brightness,
            ImageEnhance.Contrast: contrast,
            ImageEnhance.Color: colour,
            ImageEnhance.Sharpness: sharpness,
        }

    def transform(self, results: dict) -> dict:
        image = Image.fromarray(results["img"][..., ::-1])  # Pillow's grey needs RGB
        for enhancer, factors in self.ranges.items():
            image = enhancer(image).enhance(np.random.uniform(*factors))
        results["img"] = np.ascontiguousarray(np.asarray(image)[..., ::-1])
        return results


@TRANSFORMS.register_module()
class RandomMaskNoise(BaseTransform):
    """Give random labels to a few of the mask's labelled pixels.

    Args:
        share: The share of all pixels that is drawn.
    """

    def __init__(self, share: float = 0.0015) -> None:
        self.share = share

    def transform(self, results: dict) -> dict:
        mask = results["gt_seg_map"].copy()
        drawn = np.random.randint(0, mask.size, int(self.share * mask.size))
        labels = np.random.randint(0, 2, len(drawn))
        mask.flat[drawn] = np.where(mask.flat[drawn] > 1, mask.flat[drawn], labels)
        results["gt_seg_map"] = mask
        return results
