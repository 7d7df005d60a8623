"""Resizing that keeps a mask on its object, and to several sizes at once."""

from collections.abc import Sequence
from typing import Any

import cv2
import mmcv
import numpy as np
from mmseg.datasets.transforms import Resize
from mmseg.registry import TRANSFORMS

_NEAREST = cv2.INTER_NEAREST_EXACT  # samples at pixel centres


@TRANSFORMS.register_module()
class AlignedResize(Resize):
    """mmseg's ``Resize``, with masks sampled at pixel centres, as frames are.

    ``Resize`` samples masks at pixel corners, which moves them by up to half a
    pixel. On a small animal, that costs several points of IoU.
    """

    def _resize_seg(self, results: dict) -> None:
        size = results["img"].shape[1::-1]  # the frame has been resized already
        for key in results.get("seg_fields", []):
            results[key] = cv2.resize(results[key], size, interpolation=_NEAREST)


@TRANSFORMS.register_module()
class ResizeViews(AlignedResize):
    """Resize a frame to several sizes, each from the source, for a model with views.

    A view made from another view would differ from the one that published weights
    saw. The views become channels of ``img``, three each, with their pixels repeated
    to fill ``scale``, and ``view_of`` takes them out again exactly.

    Args:
        scale: The width and height that hold every view.
        views: Each view's share of ``scale``, or its shares of width and height.
        rounded: Round the views to 8 bits. Otherwise they are float32.
        **kwargs: For ``Resize``, such as ``backend``.
    """

    def __init__(
        self,
        scale: tuple[int, int],
        views: Sequence[float | Sequence[float]] = (1, 2 / 3, 1 / 3),
        rounded: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(scale=scale, **kwargs)
        self.views = views
        self.rounded = rounded

    def _resize_img(self, results: dict) -> None:
        source = results["img"] if self.rounded else results["img"].astype(np.float32)
        width, height = results["scale"]
        views = []
        for shares in self.views:
            size = np.rint(np.multiply(shares, (width, height))).astype(int).tolist()
            view = mmcv.imresize(
                source, size, interpolation=self.interpolation, backend=self.backend
            )
            views.append(cv2.resize(view, (width, height), interpolation=_NEAREST))
        results.update(
            img=np.concatenate(views, axis=2),
            img_shape=(height, width),
            scale_factor=(width / source.shape[1], height / source.shape[0]),
            keep_ratio=False,
        )
