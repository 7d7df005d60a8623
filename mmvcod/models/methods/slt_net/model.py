"""Short-term SLT-Net: a frame is matched with each of the two that follow it."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.key_table import Weights
from mmvcod.models.layers.common import bilinear
from mmvcod.models.layers.receptive_field import conv_norm
from mmvcod.models.layers.time import unfold_time
from mmvcod.models.methods.sinet_v2.model import SINetV2Head
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor

_FINEST_STRIDE = 8


class PairMatching(nn.Module):
    """Non-local attention over the stacked features of two frames.

    Keys and values are max-pooled by ``pooling``.
    """

    def __init__(self, channels: int, pooling: int) -> None:
        super().__init__()
        self.pooling = pooling
        self.value = nn.Conv2d(2 * channels, channels, 1)
        self.project = nn.Conv2d(channels, 2 * channels, 1)
        self.join = nn.Conv2d(4 * channels, 2 * channels, 1)
        self.reduce = conv_norm(2 * channels, channels, 3)
        for parameter in self.project.parameters():
            nn.init.zeros_(parameter)

    def forward(self, pair: Tensor) -> Tensor:
        key, value = (
            F.max_pool2d(x, self.pooling).flatten(2) for x in (pair, self.value(pair))
        )
        attention = (pair.flatten(2).mT @ key).softmax(-1)  # (N, HW, pooled HW)
        message = (attention @ value.mT).mT.unflatten(2, pair.shape[2:])
        matched = pair + self.project(message)
        return self.reduce(self.join(torch.cat([pair, matched], 1)))


@MODELS.register_module()
class SLTNetHead(SINetV2Head):
    """Predict the first of three frames, by decoding its pair with each other one.

    The side outputs are ``SINetV2Head``'s and ``stride_8``, each with ``_next`` and
    with ``_after_next`` for the two pairs.
    """

    def __init__(self, channels: int = 32, **kwargs: Any) -> None:
        super().__init__(channels, **kwargs)
        self.matching = nn.ModuleList(PairMatching(channels, n) for n in (2, 4, 8))
        self.fusion = nn.Sequential(
            *(
                nn.Conv2d(*widths, 3, padding=1)
                for widths in ((2, 32), (32, 32), (32, 1))
            )
        )

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        matched = []
        for match, level in zip(self.matching, inputs, strict=True):
            first, *others = unfold_time(level, 3).unbind(1)
            pairs = torch.cat([torch.cat([first, other], 1) for other in others])
            matched.append(match(pairs.contiguous(memory_format=torch.channels_last)))
        both = super().outputs(matched)
        both["stride_8"] = finest = both.pop("mask")
        size = tuple(_FINEST_STRIDE * side for side in finest.shape[2:])
        stacked = bilinear(torch.cat(finest.chunk(2), 1), size)
        maps = dict(mask=self.fusion(stacked))
        for name, logits in both.items():
            maps[f"{name}_next"], maps[f"{name}_after_next"] = logits.chunk(2)
        return maps


@MODELS.register_module()
class SLTNet(ClipSegmentor):
    """A ``ClipSegmentor`` that can start from SLT-Net's image model."""

    def from_stage_one(self, weights: Weights) -> Weights:
        temporal = ("decode_head.matching.", "decode_head.fusion.")
        own = self.state_dict()
        return {key: own[key] for key in own if key.startswith(temporal)} | weights
