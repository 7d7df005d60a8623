"""C2FNet's decoder: fuse neighbouring levels under attention, then add context."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, bilinear, conv_norm_relu
from mmvcod.models.layers.receptive_field import conv_norm

_ATTENTION_WIDTH = 16


class ChannelAttention(nn.Module):
    """Weights from 0 to 1, from each pixel and from the image's mean (MSCA).

    The mean goes through batch norm, so training needs two images a batch.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.of_pixel, self.of_image = (
            nn.Sequential(
                conv_norm_relu(channels, _ATTENTION_WIDTH, 1, BATCH_NORM),
                conv_norm(_ATTENTION_WIDTH, channels, 1),
            )
            for _ in range(2)
        )

    def forward(self, x: Tensor) -> Tensor:
        mean = x.mean((2, 3), keepdim=True)
        return (self.of_pixel(x) + self.of_image(mean)).sigmoid()


class DualContext(nn.Module):
    """Attend at the full size and at half of it, and join the two (DGCM)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.at_full, self.at_half, self.join = (
            conv_norm_relu(channels, channels, 3, BATCH_NORM) for _ in range(3)
        )
        self.attend_full = ChannelAttention(channels)
        self.attend_half = ChannelAttention(channels)

    def forward(self, x: Tensor) -> Tensor:
        full, half = self.at_full(x), self.at_half(F.avg_pool2d(x, 2))
        half = bilinear(half * self.attend_half(half), x.shape[2:])
        return self.join(full * self.attend_full(full) + half)


class FusionStage(nn.Module):
    """Blend a level with the coarser result so far (ACFM), and add its context."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attend = ChannelAttention(channels)
        self.blend = conv_norm_relu(channels, channels, 3, BATCH_NORM)
        self.context = DualContext(channels)
        self.smooth = conv_norm_relu(channels, channels, 3, BATCH_NORM)

    def forward(self, level: Tensor, coarser: Tensor) -> Tensor:
        coarser = bilinear(coarser, level.shape[2:])
        share = self.attend(level + coarser)
        x = self.blend(coarser + share * (level - coarser))
        return self.smooth(x + self.context(x))


class CrossLevelDecoder(nn.ModuleList):
    """Three levels of one width, finest first, to features at the finest size."""

    def __init__(self, channels: int) -> None:
        super().__init__(FusionStage(channels) for _ in range(2))

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        fine, middle, coarse = levels
        return self[0](fine, self[1](middle, coarse))


@MODELS.register_module()
class C2FNetHead(BinaryHead):
    """Decode three levels of one width to logits at the finest level's size.

    Args:
        channels: The width of every level.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(self, channels: int = 64, **kwargs: Any) -> None:
        kwargs.setdefault("init_cfg", None)
        super().__init__([channels] * 3, channels, **kwargs)
        self.stages = CrossLevelDecoder(channels)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.cls_seg(self.stages(self._transform_inputs(inputs)))
