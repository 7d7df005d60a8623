"""DGNet's decoder: texture, learnt from the object's gradient, guides the context."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu
from mmvcod.models.layers.neighbour_decoder import NeighbourDecoder, resized_to

_SLICES = 8  # of the context and of the texture, which take turns


class GradientTransition(nn.Module):
    """Reduce one level, and mix the texture into it by grouped convolutions."""

    def __init__(
        self, in_channels: int, texture: int, channels: int, groups: Sequence[int]
    ) -> None:
        super().__init__()
        self.reduce = nn.Sequential(
            conv_norm_relu(in_channels, channels, 3, BATCH_NORM),
            conv_norm_relu(channels, channels, 3, BATCH_NORM),
        )
        self.grouped = nn.ModuleList(
            nn.Conv2d(channels + texture, channels, 1, groups=count, bias=False)
            for count in groups
        )

    def forward(self, level: Tensor, texture: Tensor) -> Tensor:
        x = self.reduce(level)
        both = x.chunk(_SLICES, 1), resized_to(texture, x).chunk(_SLICES, 1)
        mixed = torch.cat([one for pair in zip(*both, strict=True) for one in pair], 1)
        return sum((conv(mixed) for conv in self.grouped), x)


@MODELS.register_module()
class DGNetHead(BinaryHead):
    """Decode a ``DGNetBackbone``'s features to logits at stride 8.

    The side output is ``gradient``, which is no logit: see ``GradientLoss``.

    Args:
        in_channels: Channels of the three context levels, and then of the texture.
        channels: The decoder's width.
        groups: The number of groups in each of the parallel convolutions.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        groups: Sequence[int] = (4, 8, 16),
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__(in_channels, 3 * channels, **kwargs)
        *context, texture = in_channels
        self.transitions = nn.ModuleList(
            GradientTransition(width, texture, channels, groups) for width in context
        )
        self.neighbours = NeighbourDecoder(channels, relu=True)
        self.gradient = conv_norm_relu(texture, 1, 1, BATCH_NORM)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        *context, texture = self._transform_inputs(inputs)
        pairs = zip(self.transitions, context, strict=True)
        return self.cls_seg(self.neighbours([mix(x, texture) for mix, x in pairs]))

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        texture = self._transform_inputs(inputs)[-1]
        return dict(mask=self(inputs), gradient=self.gradient(texture))
