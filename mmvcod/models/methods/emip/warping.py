"""A loss for optical flow that needs no labels (Liu et al., CVPR 2020)."""

from collections.abc import Sequence
from itertools import product

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.methods.emip.gmflow import pixel_grid

_LEAST_COVER = 0.2  # a pixel that less of the other frame lands on is occluded


@MODELS.register_module()
class WarpingLoss(nn.Module):
    """How much each frame differs from its partner warped onto it, in L1 and SSIM.

    Args:
        loss_weight: The weight.
    """

    def __init__(self, loss_weight: float = 1.0) -> None:
        super().__init__()
        self.loss_weight = loss_weight

    def forward(self, flows: Sequence[Tensor], frames: Tensor) -> Tensor:
        """Take ``(2B, ...)``: the first frames of B pairs, and then the second ones.

        Args:
            flows: Estimates of the flow to the partner. The first decides occlusion.
            frames: The frames, of the same size.
        """
        pairs, _, height, width = len(frames) // 2, *frames.shape[1:]
        grid = pixel_grid(height, width, frames.device)
        landed = _cover((grid + flows[0].detach()).roll(pairs, 0))
        visible = (landed >= _LEAST_COVER).float()
        half_size = grid.new_tensor([width - 1, height - 1]) / 2
        total = frames.new_zeros(())
        for flow in flows:
            positions = (grid + flow).permute(0, 2, 3, 1) / half_size - 1
            warped = F.grid_sample(
                frames.roll(pairs, 0), positions, "bilinear", "border", True
            )
            seen, found = frames * visible, warped * visible
            error = 0.15 * _per_direction((seen - found).abs())
            error = error + 0.85 * _per_direction(_dissimilarity(seen, found))
            total = total + (error / _per_direction(visible).clamp(min=1e-6)).mean()
        return self.loss_weight * total


def _per_direction(values: Tensor) -> Tensor:
    return values.reshape(2, -1).mean(1)


def _cover(positions: Tensor) -> Tensor:
    """How much lands on each pixel when ``(N, 2, H, W)`` positions are splatted."""
    count, _, height, width = positions.shape
    x, y = positions.flatten(2).unbind(1)
    cover = torch.zeros_like(x)
    for right, down in product((0, 1), repeat=2):
        column, row = x.floor() + right, y.floor() + down
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        share = (1 - (x - column).abs()) * (1 - (y - row).abs())
        index = (row.long() * width + column.long()) * inside
        cover.scatter_add_(1, index, share * inside)
    return cover.view(count, 1, height, width)


def _dissimilarity(x: Tensor, y: Tensor) -> Tensor:
    """Half of one minus SSIM, over 3 x 3 windows."""
    mean_x, mean_y, squares, products = (
        F.avg_pool2d(each, 3, 1) for each in (x, y, x * x + y * y, x * y)
    )
    joint, apart = mean_x * mean_y, mean_x**2 + mean_y**2
    brightness = (2 * joint + 0.01**2) / (apart + 0.01**2)
    structure = (2 * (products - joint) + 0.03**2) / (squares - apart + 0.03**2)
    return ((1 - brightness * structure) / 2).clamp(0, 1)
