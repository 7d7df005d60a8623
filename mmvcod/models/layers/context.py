"""A light atrous pyramid for the coarsest level (ZoomNeXt, Pang et al., 2024)."""

import torch
from torch import Tensor, nn

from mmvcod.models.layers.common import conv_norm_relu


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

    def forward(self, x: Tensor) -> Tensor:
        local, whole = self.reduce(x).chunk(2, dim=1)
        # Spread before the norm, which would refuse one value from one image.
        views = [self.pooled(whole.mean((2, 3), keepdim=True).expand_as(whole)), local]
        for conv in self.dilated:
            views.append(conv(views[-1]))
        return self.smooth(self.mix(torch.cat(views, dim=1)))
