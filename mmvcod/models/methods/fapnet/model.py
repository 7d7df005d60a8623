"""FAPNet's decoder: fuse neighbouring levels, and gate them down with edge features."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, bilinear, conv_norm_relu
from mmvcod.models.layers.neighbour_decoder import resized_to
from mmvcod.models.layers.pooled_stem import pooled_stem
from mmvcod.models.layers.receptive_field import conv_norm

_OUTPUTS = ("mask", "stride_4", "stride_8", "stride_16")


def _conv(in_channels: int, out_channels: int, side: int = 3) -> nn.Conv2d:
    return nn.Conv2d(in_channels, out_channels, side, padding=side // 2)


def _block(in_channels: int, out_channels: int) -> nn.Module:
    return conv_norm_relu(in_channels, out_channels, 3, BATCH_NORM)


class ScaleAggregation(nn.Module):
    """Two rounds of a 3x3 and a 5x5 convolution, added to a shortcut (MFAM)."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.reduce = nn.ModuleList(
            nn.Identity()
            if in_channels == channels
            else conv_norm(in_channels, channels, 1)
            for _ in range(3)
        )
        self.narrow = nn.ModuleList(_conv(channels, channels) for _ in range(2))
        self.wide = nn.ModuleList(_conv(channels, channels, 5) for _ in range(2))
        self.join = conv_norm(channels, channels, 3)

    def forward(self, x: Tensor) -> Tensor:
        shortcut, narrow, wide = (reduce(x) for reduce in self.reduce)
        first = self.narrow[0](narrow).relu() + self.wide[0](wide).relu()
        second = self.narrow[1](first).relu() * self.wide[1](first).relu()
        return (shortcut + self.join(first + second)).relu()


class LevelFusion(nn.Module):
    """Strengthen two levels of one size where their sum says so, and join them."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = _conv(channels, channels)
        self.reduce = nn.ModuleList(_conv(channels, channels // 4) for _ in range(2))
        self.expand = _conv(channels // 4, channels)

    def forward(self, coarser: Tensor, level: Tensor) -> Tensor:
        gain = 1 + self.gate(coarser + level).sigmoid()
        x = self.reduce[0](coarser * gain) + self.reduce[1](level * gain)
        return self.expand(x).relu()


class Propagation(nn.Module):
    """Blend fused features with the coarser result, by a share for each pixel."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.raised = _block(channels, channels)
        self.inputs = nn.ModuleList(_block(channels, channels) for _ in range(2))
        self.gates = nn.ModuleList(_conv(2 * channels, 1, 1) for _ in range(2))

    def forward(self, fused: Tensor, coarser: Tensor) -> Tensor:
        coarser = self.inputs[1](self.raised(resized_to(coarser, fused)))
        fused = self.inputs[0](fused)
        both = torch.cat([fused, coarser], 1)
        share = (
            self.gates[0](both) - self.gates[1](both)
        ).sigmoid()  # a softmax of two
        return coarser + share * (fused - coarser)


@MODELS.register_module()
class FAPNetHead(BinaryHead):
    """Decode a Res2Net's five levels to logits at stride 2.

    The side outputs are ``stride_4``, ``stride_8``, ``stride_16`` and ``edge``.

    Args:
        in_channels: Channels of the stem and of each stage.
        channels: The decoder's width.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (64, 256, 512, 1024, 2048),
        channels: int = 64,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__(in_channels, channels, **kwargs)
        self.scales = nn.ModuleList(ScaleAggregation(n, channels) for n in in_channels)
        self.fusions = nn.ModuleList(LevelFusion(channels) for _ in _OUTPUTS)
        self.propagations = nn.ModuleList(Propagation(channels) for _ in _OUTPUTS[1:])
        self.edge_inputs = nn.ModuleList(_block(n, channels) for n in in_channels[:2])
        self.edge_join = _block(channels, channels)
        self.edge_seg = conv_norm(channels, 1, 3)
        self.with_edge = nn.ModuleList(_block(2 * channels, channels) for _ in _OUTPUTS)
        self.conv_seg = _conv(channels, 1)
        self.side_segs = nn.ModuleList(_conv(channels, 1) for _ in _OUTPUTS[1:])

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        decoded, edge = self._decode(inputs)
        return self._logits(0, decoded[0], edge)

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        decoded, edge = self._decode(inputs)
        masks = {
            n: self._logits(at, decoded[at], edge) for at, n in enumerate(_OUTPUTS)
        }
        return dict(masks, edge=self.edge_seg(edge))

    def _decode(self, inputs: Sequence[Tensor]) -> tuple[list[Tensor], Tensor]:
        """Features at strides 2, 4, 8 and 16, and the edge's features at stride 4."""
        stem, *stages = self._transform_inputs(inputs)
        levels = [pooled_stem(stem), *stages]
        edge = self.edge_inputs[0](levels[0]) + self.edge_inputs[1](levels[1])
        levels = [scale(x) for scale, x in zip(self.scales, levels, strict=True)]
        levels[0] = resized_to(levels[0], stem)
        decoded = [
            fuse(resized_to(levels[at + 1], levels[at]), levels[at])
            for at, fuse in enumerate(self.fusions)
        ]
        for at in (2, 1, 0):
            decoded[at] = self.propagations[at](decoded[at], decoded[at + 1])
        return decoded, self.edge_join(edge)

    def _logits(self, at: int, x: Tensor, edge: Tensor) -> Tensor:
        # The authors align the corners when they enlarge, but not when they reduce.
        edge = bilinear(edge, x.shape[2:]) if at else resized_to(edge, x)
        score = self.side_segs[at - 1] if at else self.cls_seg
        return score(self.with_edge[at](torch.cat([x, edge], 1)))
