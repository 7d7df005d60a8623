"""BGNet's decoder: find the object's edge, and strengthen every level along it."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from timm.layers import EcaModule
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, bilinear, conv_norm_relu

_WIDTHS = (64, 128, 256, 256)  # of each level in the decoder


class EdgeFinder(nn.Module):
    """The edge's probability, from the finest and the coarsest level (EAM)."""

    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        super().__init__()
        narrow, *_, wide = _WIDTHS
        self.reduce_fine = conv_norm_relu(fine_channels, narrow, 1, BATCH_NORM)
        self.reduce_coarse = conv_norm_relu(coarse_channels, wide, 1, BATCH_NORM)
        self.score = nn.Sequential(
            conv_norm_relu(wide + narrow, wide, 3, BATCH_NORM),
            conv_norm_relu(wide, wide, 3, BATCH_NORM),
            nn.Conv2d(wide, 1, 1),
        )

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        coarse = bilinear(self.reduce_coarse(coarse), fine.shape[2:])
        return self.score(torch.cat([coarse, self.reduce_fine(fine)], 1)).sigmoid()


class EdgeGuidance(nn.Module):
    """Strengthen a level at the edge, weigh its channels (EFM), and reduce it."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.mix = conv_norm_relu(in_channels, in_channels, 3, BATCH_NORM)
        self.attend = EcaModule(in_channels)
        self.reduce = conv_norm_relu(in_channels, channels, 1, BATCH_NORM)

    def forward(self, level: Tensor, edge: Tensor) -> Tensor:
        level = level * (1 + bilinear(edge, level.shape[2:]))
        return self.reduce(self.attend(self.mix(level)))


class ContextAggregation(nn.Module):
    """Join a level to the coarser result, through a chain of dilated quarters (CAM)."""

    def __init__(self, channels: int, coarser_channels: int) -> None:
        super().__init__()
        quarter = channels // 4
        self.join = conv_norm_relu(channels + coarser_channels, channels, 1, BATCH_NORM)
        self.chain = nn.ModuleList(
            conv_norm_relu(quarter, quarter, 3, BATCH_NORM, dilation)
            for dilation in (1, 2, 3, 4)
        )
        self.gather = conv_norm_relu(channels, channels, 1, BATCH_NORM)
        self.smooth = conv_norm_relu(channels, channels, 3, BATCH_NORM)

    def forward(self, level: Tensor, coarser: Tensor) -> Tensor:
        x = self.join(torch.cat([level, bilinear(coarser, level.shape[2:])], 1))
        quarters = x.chunk(4, 1)
        done: list[Tensor] = []
        for at, conv in enumerate(self.chain):
            # Its own quarter, the next one, and the last result, where they exist.
            others = [*quarters[at + 1 : at + 2], *done[-1:]]
            done.append(conv(sum(others, quarters[at])))
        return self.smooth(x + self.gather(torch.cat(done, 1)))


@MODELS.register_module()
class BGNetHead(BinaryHead):
    """Decode four levels to logits at the finest level's size.

    The side outputs are ``stride_8``, ``stride_16`` and ``edge``. The last is a
    probability: see ``EdgeDiceLoss``.

    Args:
        in_channels: Channels of each level.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self, in_channels: Sequence[int] = (256, 512, 1024, 2048), **kwargs: Any
    ) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__(in_channels, _WIDTHS[0], **kwargs)
        self.edge = EdgeFinder(in_channels[0], in_channels[-1])
        self.guides = nn.ModuleList(map(EdgeGuidance, in_channels, _WIDTHS))
        self.stages = nn.ModuleList(map(ContextAggregation, _WIDTHS, _WIDTHS[1:]))
        self.side_segs = nn.ModuleList(nn.Conv2d(n, 1, 1) for n in _WIDTHS[1:3])

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        levels = self._transform_inputs(inputs)
        edge = self.edge(levels[0], levels[-1])
        levels = [guide(x, edge) for guide, x in zip(self.guides, levels, strict=True)]
        for at in (2, 1, 0):
            levels[at] = self.stages[at](levels[at], levels[at + 1])
        return dict(
            mask=self.cls_seg(levels[0]),
            stride_8=self.side_segs[0](levels[1]),
            stride_16=self.side_segs[1](levels[2]),
            edge=edge,
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.outputs(inputs)["mask"]
