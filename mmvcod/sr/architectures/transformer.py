"""The trunk that ART and CAT share. They differ only in their attention."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from spandrel import StateDict
from spandrel.util import get_seq_len
from timm.layers import Mlp
from torch import Tensor, nn

from mmvcod.sr.architectures.common import conv3x3, pixel_shuffles, shuffle_steps

_MEAN_COLOUR = (0.4488, 0.4371, 0.4040)
_TAIL_WIDTH = 64


class TrunkSize(NamedTuple):
    """``depths`` counts each group's blocks, and ``hidden`` is the MLPs' width."""

    width: int
    hidden: int
    depths: list[int]
    steps: list[int]

    @classmethod
    def of(cls, weights: StateDict) -> "TrunkSize":
        hidden, width = weights["layers.0.blocks.0.mlp.fc1.weight"].shape
        groups = range(get_seq_len(weights, "layers"))
        depths = [get_seq_len(weights, f"layers.{group}.blocks") for group in groups]
        return cls(width, hidden, depths, shuffle_steps(weights, "upsample"))


class _Block(nn.Module):
    def __init__(self, size: TrunkSize, attention: nn.Module) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(size.width), nn.LayerNorm(size.width)
        self.attn, self.mlp = attention, Mlp(size.width, size.hidden)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attn(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class _Group(nn.Module):
    def __init__(self, size: TrunkSize, attentions: Sequence[nn.Module]) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(_Block(size, one) for one in attentions))
        self.conv = conv3x3(size.width, size.width)

    def forward(self, x: Tensor) -> Tensor:
        return x + convolve(self.conv, self.blocks(x))


class TransformerUpscaler(nn.Module):
    """Enlarges RGB images, ``(B, 3, H, W)``, of values from 0 to 1.

    Args:
        size: The trunk's widths.
        attentions: For each group, its blocks' attention on ``(B, H, W, C)``.
    """

    def __init__(
        self, size: TrunkSize, attentions: Sequence[Sequence[nn.Module]]
    ) -> None:
        super().__init__()
        self.scale, width = math.prod(size.steps), size.width
        self.conv_first = conv3x3(3, width)
        self.norm_first, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.layers = nn.Sequential(*(_Group(size, group) for group in attentions))
        self.conv_after_body = conv3x3(width, width)
        self.conv_before_upsample = nn.Sequential(
            conv3x3(width, _TAIL_WIDTH), nn.LeakyReLU(inplace=True)
        )
        self.upsample = pixel_shuffles(_TAIL_WIDTH, size.steps)
        self.conv_last = conv3x3(_TAIL_WIDTH, 3)

    def forward(self, x: Tensor) -> Tensor:
        mean = x.new_tensor(_MEAN_COLOUR)[:, None, None]
        shallow = self.conv_first(x - mean)
        deep = self.norm(self.layers(self.norm_first(shallow.permute(0, 2, 3, 1))))
        x = shallow + self.conv_after_body(deep.permute(0, 3, 1, 2))
        return self.conv_last(self.upsample(self.conv_before_upsample(x))) + mean


def convolve(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """Apply a convolution to ``(B, H, W, C)``."""
    return conv(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
