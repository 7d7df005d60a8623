"""Augmentation that makes a few close-up pictures look like field footage."""

from collections.abc import Sequence

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmvcod.datasets.transforms.loading import UNLABELLED


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Cut a square from the frame, at a random place, scale, angle and sharpness.

    A wide view is filled with mirror images, so that objects are small in it. A
    narrow one often holds no object, which teaches what background looks like.

    Args:
        size: The side of the result in pixels.
        extent: The least and most of the frame's shorter side that it shows.
        degree: The largest rotation.
        blur: The largest standard deviation of the blur, in pixels.
    """

    def __init__(
        self,
        size: int,
        extent: tuple[float, float] = (0.3, 4.0),
        degree: float = 25,
        blur: float = 2.0,
    ) -> None:
        self.size, self.extent, self.degree, self.blur = size, extent, degree, blur

    def transform(self, results: dict) -> dict:
        extent = np.exp(np.random.uniform(*np.log(self.extent)))
        scale = self.size / (extent * min(results["img"].shape[:2]))
        frame = cv2.resize(
            results["img"],
            None,
            fx=scale,
            fy=scale,
            interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC,
        )
        size = frame.shape[1::-1]
        centre = np.random.uniform(0, size)
        angle = np.random.uniform(-self.degree, self.degree)
        matrix: np.ndarray = cv2.getRotationMatrix2D(centre.tolist(), angle, 1)
        matrix[:, 2] += self.size / 2 - centre

        def view(pixels: np.ndarray, flags: int) -> np.ndarray:
            square = (self.size, self.size)
            return cv2.warpAffine(
                pixels, matrix, square, None, flags, cv2.BORDER_REFLECT
            )

        sigma = max(np.random.uniform(-self.blur, self.blur), 0.1)  # half stay sharp
        results["img"] = cv2.GaussianBlur(view(frame, cv2.INTER_LINEAR), (0, 0), sigma)
        results["img_shape"] = results["img"].shape[:2]
        for key in results.get("seg_fields", []):
            mask = cv2.resize(results[key], size, interpolation=cv2.INTER_NEAREST_EXACT)
            results[key] = view(mask, cv2.INTER_NEAREST)
        return results


@TRANSFORMS.register_module()
class IgnoreOtherObjects(BaseTransform):
    """Leave the foreground out of the loss, except in the named sequences.

    Args:
        sequences: Those whose objects are of the kind to be learned.
    """

    def __init__(self, sequences: Sequence[str]) -> None:
        self.sequences = set(sequences)

    def transform(self, results: dict) -> dict:
        if results["sequence"] not in self.sequences:
            labels = results["gt_seg_map"]
            results["gt_seg_map"] = np.where(labels > 0, UNLABELLED, labels)
        return results
