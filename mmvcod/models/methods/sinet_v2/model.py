"""SINet-V2's decoder: a coarse map, then three rounds of reverse attention."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import bilinear
from mmvcod.models.layers.neighbour_decoder import NeighbourDecoder


class GroupReversal(nn.Module):
    """Refine features and a guidance map, which is placed after each channel group."""

    def __init__(self, channels: int, num_groups: int) -> None:
        super().__init__()
        self.num_groups = num_groups
        self.conv = nn.Conv2d(channels + num_groups, channels, 3, padding=1)
        self.score = nn.Conv2d(channels, 1, 3, padding=1)

    def forward(self, x: Tensor, guidance: Tensor) -> tuple[Tensor, Tensor]:
        groups = x.permute(0, 2, 3, 1).unflatten(3, (self.num_groups, -1))
        repeated = guidance[:, 0, :, :, None, None].expand(*groups.shape[:4], 1)
        guided = torch.cat([groups, repeated], 4).flatten(3).permute(0, 3, 1, 2)
        x = x + self.conv(guided).relu()
        return x, guidance + self.score(x)


class ReverseStage(nn.ModuleList):
    """Correct logits from one level's features, looking at what they leave out."""

    def __init__(self, channels: int) -> None:
        group_widths = (channels, 8, 1)
        super().__init__(GroupReversal(channels, channels // n) for n in group_widths)

    def forward(self, x: Tensor, logits: Tensor) -> Tensor:
        logits = bilinear(logits, x.shape[2:])
        guidance = 1 - logits.sigmoid()
        for block in self:
            x, guidance = block(x, guidance)
        return logits + guidance


@MODELS.register_module()
class SINetV2Head(BinaryHead):
    """Decode three levels of one width to logits at the finest level's size.

    The side outputs are ``coarse``, ``stride_32`` and ``stride_16``.

    Args:
        channels: The width of every level.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(self, channels: int = 32, **kwargs: Any) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__([channels] * 3, 3 * channels, **kwargs)
        self.neighbours = NeighbourDecoder(channels)
        self.stages = nn.ModuleList(ReverseStage(channels) for _ in range(3))

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        levels = self._transform_inputs(inputs)
        logits = self.cls_seg(self.neighbours(levels))
        maps = dict(coarse=logits)
        for index, name in ((2, "stride_32"), (1, "stride_16"), (0, "mask")):
            maps[name] = logits = self.stages[index](levels[index], logits)
        return maps

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.outputs(inputs)["mask"]
