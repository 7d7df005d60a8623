"""Where ZoomNet differs from its successor, ZoomNeXt."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.backbones.multi_scale import MultiScaleBackbone
from mmvcod.models.decode_heads.zoomnext_head import ZoomNeXtHead
from mmvcod.models.layers.common import (
    BATCH_NORM,
    apply_to_views,
    bilinear,
    conv_norm_relu,
)


class AtrousPyramid(nn.Module):
    """Project to ``channels`` through four parallel reaches and a global mean."""

    def __init__(self, in_channels: int, channels: int, norm_cfg: dict) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            conv_norm_relu(in_channels, channels, kernel, norm_cfg, dilation)
            for kernel, dilation in ((1, 1), (3, 2), (3, 5), (3, 7))
        )
        self.pooled = conv_norm_relu(in_channels, channels, 1, norm_cfg)
        self.fuse = conv_norm_relu(5 * channels, channels, 3, norm_cfg)

    def forward(self, views: Sequence[Tensor]) -> list[Tensor]:
        means = [x.mean((2, 3), keepdim=True).expand_as(x) for x in views]
        branches = [apply_to_views(conv, views) for conv in self.branches]
        stacks = zip(*branches, apply_to_views(self.pooled, means), strict=True)
        return apply_to_views(self.fuse, [torch.cat(stack, 1) for stack in stacks])


class ScaleIntegration(nn.Module):
    """Weigh one level of the three views at every pixel of the middle one."""

    def __init__(self, channels: int, norm_cfg: dict) -> None:
        super().__init__()
        self.before_pooling = conv_norm_relu(channels, channels, 5, norm_cfg)
        self.before_enlarging = conv_norm_relu(channels, channels, 3, norm_cfg)
        self.after_resize = nn.ModuleList(
            conv_norm_relu(channels, channels, 3, norm_cfg) for _ in range(3)
        )
        self.attention = nn.Sequential(
            conv_norm_relu(3 * channels, channels, 1, norm_cfg),
            conv_norm_relu(channels, channels, 3, norm_cfg),
            conv_norm_relu(channels, channels, 3, norm_cfg),
            nn.Conv2d(channels, 3, 1),
        )

    def forward(self, views: Sequence[Tensor]) -> Tensor:
        large, middle, small = views
        size = middle.shape[2], middle.shape[3]
        large = self.before_pooling(large)
        large = F.adaptive_max_pool2d(large, size) + F.adaptive_avg_pool2d(large, size)
        resized = large, middle, bilinear(self.before_enlarging(small), size)
        aligned = [conv(x) for conv, x in zip(self.after_resize, resized, strict=True)]
        weights = self.attention(torch.cat(aligned, 1)).softmax(1).split(1, dim=1)
        first, second, third = (w * x for w, x in zip(weights, aligned, strict=True))
        return first + second + third


@MODELS.register_module()
class ZoomNetBackbone(MultiScaleBackbone):
    """``MultiScaleBackbone`` at 0.5, 1 and 1.5 times, with ZoomNet's merging.

    Args:
        encoder: A ``TimmEncoder``'s config.
        channels: Channels of every output level.
        norm_cfg: The norm of the projections and the merging.
        **kwargs: For ``MultiScaleBackbone``.
    """

    def __init__(
        self,
        encoder: dict,
        channels: int = 64,
        norm_cfg: dict = BATCH_NORM,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            encoder,
            channels=channels,
            scales=(0.5, 1, 1.5),
            norm_cfg=norm_cfg,
            **kwargs,
        )
        widths = self.encoder.out_channels
        self.projections[-1] = AtrousPyramid(widths[-1], channels, norm_cfg)
        self.merges = nn.ModuleList(
            ScaleIntegration(channels, norm_cfg) for _ in widths
        )


@MODELS.register_module()
class ZoomNetHead(ZoomNeXtHead):
    """``ZoomNeXtHead`` for a pyramid that starts at stride 2, and so doubles once."""

    def __init__(self, in_channels: Sequence[int] = (64,) * 5, **kwargs: Any) -> None:
        super().__init__(in_channels, **kwargs)
        del self.refine[0]
