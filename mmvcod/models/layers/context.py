"""A light atrous pyramid for the coarsest level (ZoomNeXt, Pang et al., 2024)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mmvcod.models.layers.common import apply_to_views, conv_norm_relu


class ContextProjection(nn.Module):
    """Project to ``channels`` through a chain of dilated views and a global one."""

    def __init__(self, in_channels: int, channels: int, norm_cfg: dict) -> None:
        super().__init__()
        self.reduce = conv_norm_relu(in_channels, 2 * channels, 1, norm_cfg)
        self.pooled = conv_norm_relu(channels, channels, 1, norm_cfg)
        self.dilated = nn.ModuleList(
            conv_norm_relu(channels, channels, 3, norm_cfg, dilation=3)
            for _ in range(3)
        )
        self.mix = conv_norm_relu(5 * channels, channels, 1, norm_cfg)
        self.smooth = conv_norm_relu(channels, channels, 3, norm_cfg)

    def forward(self, views: Sequence[Tensor]) -> list[Tensor]:
        """Project one level at each scale, with shared batch statistics."""
        halves = [view.chunk(2, dim=1) for view in apply_to_views(self.reduce, views)]
        # Spread before the norm, which would refuse one value from one image.
        means = [x.mean((2, 3), keepdim=True).expand_as(x) for _, x in halves]
        branches = [apply_to_views(self.pooled, means), [local for local, _ in halves]]
        for conv in self.dilated:
            branches.append(apply_to_views(conv, branches[-1]))
        joined = [torch.cat(parts, dim=1) for parts in zip(*branches, strict=True)]
        return apply_to_views(self.smooth, apply_to_views(self.mix, joined))
