"""The paper's triplet encoder, after ZoomNeXt (Pang et al., TPAMI 2024)."""

from collections.abc import Sequence

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.common import (
    BATCH_NORM,
    apply_to_views,
    conv_norm_relu,
)
from mmvcod.models.layers.context import ContextProjection
from mmvcod.models.layers.scale_merge import ScaleMerge
from mmvcod.models.layers.views import view_of

PVT_V2_B5 = dict(type="TimmEncoder", model_name="pvt_v2_b5")


@MODELS.register_module()
class MultiScaleBackbone(BaseModule):
    """Run one encoder at several scales and merge them at each pyramid level.

    The input is the largest view (576 pixels for 1.5 x 384), so that view holds
    real detail. The pyramid that comes out has the 1x view's sizes.

    Args:
        encoder: The config of any backbone.
        in_channels: The encoder's channels; a ``TimmEncoder`` knows its own.
        channels: Channels of every output level.
        scales: The scales, including 1.
        num_heads: Channel groups that weigh the scales independently.
        norm_cfg: The norm of the projections and the merging.
        joint_norm: In training, the projections take their batch statistics from
            all scales together, as their running statistics are. ZoomNeXt does not.
        init_cfg: MMEngine's initialisation config.
    """

    def __init__(
        self,
        encoder: dict = PVT_V2_B5,
        in_channels: Sequence[int] | None = None,
        channels: int = 64,
        scales: Sequence[float] = (0.5, 1.0, 1.5),
        num_heads: int = 4,
        norm_cfg: dict = BATCH_NORM,
        joint_norm: bool = True,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if 1 not in scales:
            raise InputError(f"scales must include 1, not only {scales}")
        self.scales = sorted(scales, reverse=True)
        self.joint_norm = joint_norm
        self.encoder = MODELS.build(encoder)
        widths = in_channels or getattr(self.encoder, "out_channels", None)
        if not isinstance(widths, Sequence):
            raise InputError(f"Give in_channels for {encoder['type']}'s levels")

        self.projections = nn.ModuleList(
            conv_norm_relu(width, channels, 3, norm_cfg) for width in widths[:-1]
        ).append(ContextProjection(widths[-1], channels, norm_cfg))
        self.merges = nn.ModuleList(
            ScaleMerge(channels, self.scales, num_heads, norm_cfg)
            for _ in (widths if len(scales) > 1 else ())
        )

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        x = x.contiguous(memory_format=torch.channels_last)
        sides = [int(side) for side in x.shape[2:]]  # a FLOP count traces them
        pyramids = []
        for index, scale in enumerate(self.scales):
            size = tuple(round(side * scale / self.scales[0]) for side in sides)
            pyramids.append(self.encoder(view_of(x, index, size)))
        if self.joint_norm:
            levels = self._project(pyramids)
        else:
            alone = [self._project([pyramid]) for pyramid in pyramids]
            levels = [[view for (view,) in level] for level in zip(*alone, strict=True)]
        if not self.merges:
            return tuple(views[0] for views in levels)
        return tuple(
            merge(views) for merge, views in zip(self.merges, levels, strict=True)
        )

    def _project(self, pyramids: list[Sequence[Tensor]]) -> list[list[Tensor]]:
        """From a pyramid for each scale to the projected views of each level."""
        *fine, coarsest = zip(*pyramids, strict=True)
        *blocks, context = self.projections
        pairs = zip(blocks, fine, strict=True)
        return [*(apply_to_views(*pair) for pair in pairs), context(coarsest)]
