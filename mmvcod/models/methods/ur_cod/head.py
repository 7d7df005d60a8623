"""UR-COD's decoder, after UC-Net (Zhang et al., CVPR 2020)."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from timm.layers import SEModule
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.receptive_field import conv_norm
from mmvcod.models.layers.sampling import aligned_bilinear

_DROPOUT = 0.1


def _reduction(in_channels: int, channels: int) -> nn.Sequential:
    return nn.Sequential(
        conv_norm(in_channels, channels, 1),
        conv_norm(channels, channels, 3),
        conv_norm(channels, channels, 3),
    )


class DilatedSum(nn.ModuleList):
    """DeepLab-v2's classifier: the sum of four dilated convolutions."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(
            nn.Conv2d(in_channels, out_channels, 3, padding=rate, dilation=rate)
            for rate in (6, 12, 18, 24)
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.stack([conv(x) for conv in self]).sum(0)


class DenseASPP(nn.Module):
    """Dilated blocks, each of which sees the outputs of all before it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(
                *([nn.BatchNorm2d(count * channels)] if count > 1 else []),
                nn.ReLU(),
                nn.Conv2d(count * channels, 2 * channels, 1),
                nn.BatchNorm2d(2 * channels),
                nn.ReLU(inplace=True),
                nn.Conv2d(2 * channels, channels, 3, padding=rate, dilation=rate),
                nn.Dropout2d(_DROPOUT),
            )
            for count, rate in enumerate((3, 6, 12, 18, 24), 1)
        )
        self.out = nn.Conv2d(6 * channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = x.relu()  # the authors' first ReLU works in place, so all blocks see it
        for block in self.blocks:
            x = torch.cat([block(x), x], 1)
        return self.out(F.dropout2d(x, _DROPOUT, self.training))


class AttentiveJoin(nn.Module):
    """A residual block with channel attention, and then a reduction."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(in_channels, in_channels, 3, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(in_channels, in_channels, 3, padding=1),
            SEModule(in_channels, rd_channels=in_channels // 16),
        )
        self.reduce = _reduction(in_channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.reduce(x + self.body(x))


@MODELS.register_module()
class URCODHead(BinaryHead):
    """Decode four levels to logits at the finest level's size.

    Args:
        in_channels: Channels of each level, finest first.
        channels: The decoder's width.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (256, 512, 1024, 2048),
        channels: int = 32,
        **kwargs: Any,
    ) -> None:
        small = dict(type="Normal", std=0.01, override=[dict(name="conv_seg")])
        kwargs.setdefault("init_cfg", small)
        super().__init__(in_channels, channels, input_align_corners=True, **kwargs)
        self.laterals = nn.ModuleList(_reduction(n, channels) for n in in_channels)
        self.contexts = nn.ModuleList(DenseASPP(channels) for _ in in_channels)
        self.joins = nn.ModuleList(
            AttentiveJoin(count * channels, channels) for count in (2, 3, 4)
        )
        self.conv_seg = DilatedSum(channels, 1)
        self.side_laterals = nn.ModuleList(_reduction(n, channels) for n in in_channels)
        self.side_score = DilatedSum(4 * channels, 6)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        pyramid = self.laterals, self.contexts, self._transform_inputs(inputs)
        *levels, x = (
            context(lateral(level))
            for lateral, context, level in zip(*pyramid, strict=True)
        )
        coarser: list[Tensor] = []
        for join, level in zip(self.joins, levels[::-1], strict=True):
            size = level.shape[2:]
            coarser.append(aligned_bilinear(x, size))
            raised = [aligned_bilinear(each, size) for each in coarser]
            x = join(torch.cat([*raised, level], 1))
        return self.cls_seg(x)

    def reconstruct(self, inputs: Sequence[Tensor]) -> Tensor:
        """For training: logits of the mask and of the edge, three channels each."""
        levels = self._transform_inputs(inputs)
        reduced = [
            aligned_bilinear(lateral(level), levels[0].shape[2:])
            for lateral, level in zip(self.side_laterals, levels, strict=True)
        ]
        return self.side_score(torch.cat(reduced[::-1], 1))
