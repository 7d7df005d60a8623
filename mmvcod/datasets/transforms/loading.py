"""Transforms that load one frame and its mask."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmvcod.media.images import read_frame, resize_to
from mmvcod.media.masks import mask_shape, read_mask
from mmvcod.media.plain_images import read_plain_jpeg, read_plain_png
from mmvcod.media.video_frames import read_video_frame

UNLABELLED = 255  # mmseg's ignore_index


def load_pixels(info: dict, shape: tuple[int, ...] | None) -> np.ndarray:
    """The RGB frame that a pipeline's results or a sample's metainfo stand for.

    ``shape`` is that of its mask, as ``read_frame`` takes it.
    """
    if info.get("video_frame"):
        return read_video_frame(info["video_frame"])
    path = info["img_path"]
    plain = read_plain_png(path, "RGB")
    plain = read_plain_jpeg(path) if plain is None else plain
    return read_frame(path, shape) if plain is None else plain


@TRANSFORMS.register_module()
class LoadFrame(BaseTransform):
    """Load ``img`` as BGR, which mmseg's transforms expect, at its mask's size.

    Predictions return to ``ori_shape``, so they are scored at the mask's own
    resolution even where a dataset's frames have another.
    """

    def transform(self, results: dict) -> dict:
        mask = results.get("seg_map_path")
        shape = mask_shape(mask) if mask else None
        frame = load_pixels(results, shape)
        frame = resize_to(frame, shape or frame.shape)
        own = frame if frame.flags.owndata else None  # then nothing else holds it
        results["img"] = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR, own)
        results["img_shape"] = results["ori_shape"] = frame.shape[:2]
        return results


@TRANSFORMS.register_module()
class LoadMask(BaseTransform):
    """Load ``gt_seg_map`` as 0 and 1, or as all ignored for an unlabelled frame."""

    def transform(self, results: dict) -> dict:
        if "seg_map_path" not in results:  # a bare image, from mmseg's inference tools
            return results
        if results["seg_map_path"]:
            labels = read_mask(results["seg_map_path"]).view(np.uint8)
        else:
            labels = np.full(results["ori_shape"], UNLABELLED, np.uint8)
        results["gt_seg_map"] = labels
        results["seg_fields"] = [*results.get("seg_fields", []), "gt_seg_map"]
        return results
