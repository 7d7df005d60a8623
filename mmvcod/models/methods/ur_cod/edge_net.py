"""The network that guesses an animal's outline, after CE-Net (Gu et al., TMI 2019)."""

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.layers.common import bilinear

_POOLS = (2, 3, 5, 6)


def _doubling(in_channels: int, channels: int) -> nn.Sequential:
    narrow = in_channels // 4
    convolutions = (
        nn.Conv2d(in_channels, narrow, 1),
        nn.ConvTranspose2d(narrow, narrow, 3, 2, padding=1, output_padding=1),
        nn.Conv2d(narrow, channels, 1),
    )
    return nn.Sequential(
        *(
            nn.Sequential(conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU(True))
            for conv in convolutions
        )
    )


class EdgeNet(BaseModule):
    """Frames to three channels of edge logits, at the frames' size.

    Args:
        encoder: The config of a backbone with four levels and ``out_channels``.
    """

    def __init__(self, encoder: dict) -> None:
        super().__init__()
        self.encoder = MODELS.build(encoder)
        fine, second, third, deep = self.encoder.out_channels
        self.dilated = nn.ModuleList(
            nn.Conv2d(deep, deep, 3, padding=rate, dilation=rate) for rate in (1, 3, 5)
        )
        self.mix = nn.Conv2d(deep, deep, 1)
        self.pooled = nn.Conv2d(deep, 1, 1)
        self.stages = nn.ModuleList(
            map(_doubling, (deep + len(_POOLS), third, second), (third, second, fine))
        )
        self.last_stage = _doubling(fine, fine)
        self.out = nn.Sequential(
            nn.ConvTranspose2d(fine, 32, 4, 2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 32, 3, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 3, 3, padding=1),
        )

    def forward(self, frames: Tensor) -> Tensor:
        *levels, x = self.encoder(frames)
        x = self._with_context(x)
        for stage, level in zip(self.stages, levels[::-1], strict=True):
            x = stage(x) + level
        return self.out(self.last_stage(x))

    def _with_context(self, x: Tensor) -> Tensor:
        near, middle, far = self.dilated
        once = near(x)
        twice = middle(once)
        branches = (self.mix(each).relu() for each in (middle(x), twice, far(twice)))
        x = x + once.relu() + sum(branches)
        pooled = (self.pooled(F.max_pool2d(x, side)) for side in _POOLS)
        return torch.cat([*(bilinear(each, x.shape[2:]) for each in pooled), x], 1)
