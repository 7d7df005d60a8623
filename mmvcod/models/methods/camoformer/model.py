"""CamoFormer's decoder: attention to the foreground and the background, separately."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from timm.layers import LayerNorm2d
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, bilinear, conv_norm_relu
from mmvcod.models.layers.receptive_field import conv_norm

_SIDE_OUTPUTS = ("coarse", "first", "second", "third")


def _pointwise_then_depthwise(in_channels: int, channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_channels, channels, 1, bias=False),
        nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
    )


class MaskedBlock(nn.Module):
    """A transformer block whose channels attend to each other, within a region."""

    def __init__(self, channels: int, num_heads: int = 8) -> None:
        super().__init__()
        self.norm1 = LayerNorm2d(channels, eps=1e-5)
        self.query = _pointwise_then_depthwise(channels, channels)
        self.key = _pointwise_then_depthwise(channels, channels)
        self.value = _pointwise_then_depthwise(channels, channels)
        self.temperature = nn.Parameter(torch.ones(num_heads, 1, 1))
        self.project = nn.Conv2d(channels, channels, 1, bias=False)
        self.norm2 = LayerNorm2d(channels, eps=1e-5)
        self.widen = _pointwise_then_depthwise(channels, 8 * channels)
        self.narrow = nn.Conv2d(4 * channels, channels, 1, bias=False)

    def forward(self, x: Tensor, region: Tensor | None) -> Tensor:
        x = x + self.project(self._attend(self.norm1(x), region))
        gate, values = self.widen(self.norm2(x)).chunk(2, 1)
        return x + self.narrow(F.gelu(gate) * values)

    def _attend(self, x: Tensor, region: Tensor | None) -> Tensor:
        query, key, value = self.query(x), self.key(x), self.value(x)
        if region is not None:
            query, key = query * region, key * region
        query, key, value = (  # (N, heads, H*W, D), which is channels-last memory
            part.flatten(2).unflatten(1, (len(self.temperature), -1)).transpose(2, 3)
            for part in (query, key, value)
        )
        # Dividing the D x D products by the norms spares two passes over the pixels.
        rows, columns = (
            part.square().sum(2, dtype=torch.float32).clamp(min=1e-24).rsqrt()
            for part in (query, key)
        )
        cosines = (query.mT @ key) * rows[..., None] * columns[..., None, :]
        attended = value @ (cosines * self.temperature).softmax(3).mT
        by_pixel = attended.transpose(1, 2).flatten(2).unflatten(1, x.shape[2:])
        return by_pixel.permute(0, 3, 1, 2)


class SeparableAttention(nn.Module):
    """Attend within the background, the foreground and all, and gate a level by it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.background = MaskedBlock(channels)
        self.foreground = MaskedBlock(channels)
        self.everywhere = MaskedBlock(channels)
        self.join = nn.Conv2d(3 * channels, channels, 3, padding=1)
        self.out = nn.Sequential(
            nn.Conv2d(channels, channels, 1),
            nn.Conv2d(channels, channels, 3, padding=1),
            nn.BatchNorm2d(channels),
            nn.ReLU(inplace=True),
        )

    def forward(self, x: Tensor, level: Tensor, logits: Tensor) -> Tensor:
        animal = logits.detach().sigmoid()
        parts = [
            self.background(x, 1 - animal),
            self.foreground(x, animal),
            self.everywhere(x, None),
        ]
        return self.out(level * (1 + self.join(torch.cat(parts, 1))))


@MODELS.register_module()
class CamoFormerHead(BinaryHead):
    """Refine a coarse map in three stages at stride 16, and in one at stride 4.

    The side outputs are ``coarse``, ``first``, ``second`` and ``third``.

    Args:
        in_channels: Channels of the four levels, finest first.
        channels: The decoder's width.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (64, 128, 320, 512),
        channels: int = 128,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault(
            "init_cfg", dict(type="Kaiming", layer="Conv2d", mode="fan_in")
        )
        super().__init__(in_channels, channels, **kwargs)
        self.laterals = nn.ModuleList(  # coarsest first, like all that follows
            nn.Conv2d(width, channels, 3, padding=1) for width in in_channels[::-1]
        )
        self.context = nn.Sequential(
            conv_norm(3 * channels, channels, 3),
            conv_norm(channels, 2 * channels, 5),
            conv_norm(2 * channels, channels, 3),
        )
        self.joins = nn.ModuleList(
            conv_norm_relu(2 * channels, channels, 3, BATCH_NORM) for _ in range(3)
        )
        self.scores = nn.ModuleList(
            nn.Conv2d(channels, 1, 3, padding=1) for _ in _SIDE_OUTPUTS
        )
        self.stages = nn.ModuleList(SeparableAttention(channels) for _ in range(4))
        self.conv_seg = nn.Conv2d(channels, 1, 3, padding=1)

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        pyramid = zip(self.laterals, self._transform_inputs(inputs)[::-1], strict=True)
        *deep, finest = (lateral(level) for lateral, level in pyramid)
        deep = [bilinear(level, deep[1].shape[2:]) for level in deep]
        x = self.context(torch.cat(deep, 1))
        levels = [
            join(torch.cat([level, x], 1))
            for join, level in zip(self.joins, deep, strict=True)
        ]
        maps = {}
        for name, score, stage, level in zip(
            _SIDE_OUTPUTS, self.scores, self.stages, [*levels, finest], strict=True
        ):
            x = bilinear(x, level.shape[2:])
            maps[name] = score(x)
            x = stage(x, level, maps[name])
        return maps | dict(mask=self.cls_seg(x))

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.outputs(inputs)["mask"]
