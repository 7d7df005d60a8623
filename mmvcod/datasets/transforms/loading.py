"""Transforms that load one frame and its mask."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmvcod.media.images import open_image, read_frame, resize_to
from mmvcod.media.masks import read_mask
from mmvcod.media.video_frames import read_video_frame

UNLABELLED = 255  # mmseg's ignore_index


def load_pixels(info: dict, mask_shape: tuple[int, ...] | None) -> np.ndarray:
    """The RGB frame that a pipeline's results or a sample's metainfo stand for."""
    if info.get("video_frame"):
        return read_video_frame(info["video_frame"])
    return read_frame(info["img_path"], mask_shape)


@TRANSFORMS.register_module()
class LoadFrame(BaseTransform):
    """Load ``img`` as BGR, which mmseg's transforms expect, at its mask's size.

    Predictions return to ``ori_shape``, so they are scored at the mask's own
    resolution even where a dataset's frames have another.
    """

    def transform(self, results: dict) -> dict:
        mask_shape = None
        if results.get("seg_map_path"):
            with open_image(results["seg_map_path"]) as mask:
                mask_shape = mask.size[::-1]
        frame = load_pixels(results, mask_shape)
        frame = resize_to(frame, mask_shape or frame.shape)
        results["img"] = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        results["img_shape"] = results["ori_shape"] = frame.shape[:2]
        return results


@TRANSFORMS.register_module()
class LoadMask(BaseTransform):
    """Load ``gt_seg_map`` as 0 and 1, or as all ignored for an unlabelled frame."""

    def transform(self, results: dict) -> dict:
        if results.get("seg_map_path"):
            labels = read_mask(results["seg_map_path"]).astype(np.uint8)
        else:
            labels = np.full(results["ori_shape"], UNLABELLED, np.uint8)
        results["gt_seg_map"] = labels
        results["seg_fields"] = [*results.get("seg_fields", []), "gt_seg_map"]
        return results
