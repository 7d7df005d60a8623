"""Noise on a frame."""

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS


@TRANSFORMS.register_module()
class RandomSaltAndPepper(BaseTransform):
    """Turn a few of a frame's pixels white or black.

    Args:
        share: The share of all pixels that is drawn.
    """

    def __init__(self, share: float = 0.0015) -> None:
        self.share = share

    def transform(self, results: dict) -> dict:
        frame = results["img"].copy()
        count = int(self.share * frame.shape[0] * frame.shape[1])
        rows, columns = (np.random.randint(0, side, count) for side in frame.shape[:2])
        frame[rows, columns] = 255 * np.random.randint(0, 2, (count, 1))
        return results | dict(img=frame)
