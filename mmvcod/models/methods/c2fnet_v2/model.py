"""C2FNet-V2's decoder: C2FNet's coarse map picks out fine features to refine."""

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
from mmvcod.models.methods.c2fnet.model import CrossLevelDecoder
from mmvcod.models.necks.receptive_field import ReceptiveFieldNeck


def _doubling(channels: int, kernel_size: int) -> nn.Sequential:
    """A transposed convolution to twice the size, and batch norm."""
    odd = kernel_size % 2
    conv = nn.ConvTranspose2d(channels, channels, kernel_size, 2, odd, odd, bias=False)
    layers = nn.Sequential()
    layers.add_module("conv", conv)
    layers.add_module("bn", nn.BatchNorm2d(channels))
    return layers


class TwoBranchBlock(nn.Module):
    """A residual block with a 3x3 and a 5x5 branch, which may double the size (MRB)."""

    def __init__(self, channels: int, doubles: bool) -> None:
        super().__init__()
        self.narrow, self.wide = (
            nn.Sequential(
                conv_norm_relu(channels, channels, side, BATCH_NORM),
                _doubling(channels, 3)
                if doubles
                else conv_norm(channels, channels, side),
            )
            for side in (3, 5)
        )
        self.join = conv_norm(2 * channels, channels, 3)
        self.shortcut = _doubling(channels, 2) if doubles else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        joined = self.join(torch.cat([self.narrow(x), self.wide(x)], 1))
        return (joined + self.shortcut(x)).relu()


@MODELS.register_module()
class C2FNetV2Head(BinaryHead):
    """Decode a Res2Net's five levels to logits at the input's size.

    The side output is ``coarse``.

    Args:
        in_channels: Channels of the stem and of each stage.
        channels: The decoder's width. The last blocks have half of it.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (64, 256, 512, 1024, 2048),
        channels: int = 32,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("init_cfg", None)
        narrow = channels // 2
        super().__init__(in_channels, narrow, **kwargs)
        self.deep_fields = ReceptiveFieldNeck(in_channels[2:], channels)
        self.stages = CrossLevelDecoder(channels)
        self.coarse_seg = nn.Conv2d(channels, 1, 1)
        self.shallow_fields = ReceptiveFieldNeck(in_channels[:3], channels)
        self.join_first = conv_norm_relu(2 * channels, channels, 3, BATCH_NORM)
        self.join_stem = conv_norm_relu(2 * channels, narrow, 3, BATCH_NORM)
        self.enlarge = nn.Sequential(
            *(TwoBranchBlock(narrow, doubles) for doubles in (False, False, True) * 2)
        )

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        stem, first, *deep = self._transform_inputs(inputs)
        coarse = self.coarse_seg(self.stages(self.deep_fields(deep)))
        gain = 1 + coarse.sigmoid()
        shallow = pooled_stem(stem), first, deep[0]
        stem, first, second = self.shallow_fields(
            [level * bilinear(gain, level.shape[2:]) for level in shallow]
        )
        x = self.join_first(torch.cat([resized_to(second, first), first], 1))
        x = self.join_stem(torch.cat([x, stem], 1))
        return dict(coarse=coarse, mask=self.cls_seg(self.enlarge(x)))

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.outputs(inputs)["mask"]
