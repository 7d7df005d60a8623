"""Motion that the camera's own does not explain."""

import cv2
import numpy as np
import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.media.flow import camera_part, correspondences, lands_inside, warp

# What a still scene shows anyway, from compression and the flow's own error.
_FLOW_NOISE = 0.3  # pixels
_GREY_NOISE = 1.0  # levels of 255


@MODELS.register_module()
class ResidualMotion(nn.Module):
    """How much each patch moves against the scene. It has no weights.

    A place counts only if it both flows differently from the camera and changes its
    brightness, and does so towards the previous frame and the next. Flow alone is
    wrong on flat ground, brightness alone changes with a clock or a flicker, and
    one direction alone also marks the place that the animal has left.
    """

    def forward(self, grey: Tensor, size: tuple[int, int]) -> Tensor:
        """From a clip's uint8 ``(T, H, W)`` to ``(T, *size)``, 0 where all is still."""
        frames = grey.cpu().numpy()
        last, cells = len(frames) - 1, (2 * size[1], 2 * size[0])
        if last == 0:
            return grey.new_zeros((1, *size), dtype=torch.float32)
        maps = []
        for at, frame in enumerate(frames):
            # At an end, the frame after the neighbour stands in for the missing one.
            others = {at - 1 if at else min(2, last), at + 1}
            if at == last:
                others = {at - 1, max(at - 2, 0)}
            towards = [_residual(frame, frames[other], cells) for other in others]
            maps.append(np.min(towards, axis=0))
        fine = torch.from_numpy(np.stack(maps)).to(grey.device)
        return nn.functional.avg_pool2d(fine, 2)


def _residual(
    frame: np.ndarray, other: np.ndarray, cells: tuple[int, int]
) -> np.ndarray:
    def pooled(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, cells, interpolation=cv2.INTER_AREA)

    matches = correspondences(frame, other)
    camera = camera_part(matches)
    drift = cv2.magnitude(*cv2.split(matches - camera))

    here, there = (cv2.GaussianBlur(f.astype("f4"), (0, 0), 1) for f in (frame, other))
    change = here - warp(there, camera)
    change = abs(change - np.median(change[::4, ::4]))  # less a change of exposure
    # A logo stays in its place while the camera pans.
    change = np.minimum(pooled(change), pooled(abs(here - there)))

    in_view = pooled(lands_inside(camera)) == 255
    both = _against(pooled(drift), _FLOW_NOISE) * _against(change, _GREY_NOISE)
    return np.sqrt(both) * in_view


def _against(values: np.ndarray, noise: float) -> np.ndarray:
    """On a log scale, in units of what is usual in this frame."""
    return np.log1p(values / (2 * np.median(values) + noise))
