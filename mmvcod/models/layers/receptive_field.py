"""The receptive field block of SINet (Fan et al., CVPR 2020) and its successors."""

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn

from mmvcod.models.layers.common import BATCH_NORM


def conv_norm(
    in_channels: int,
    out_channels: int,
    kernel_size: int | tuple[int, int],
    dilation: int = 1,
) -> ConvModule:
    """A convolution that keeps the size, and batch norm, with no activation."""
    kernel = (kernel_size,) * 2 if isinstance(kernel_size, int) else kernel_size
    return ConvModule(
        in_channels,
        out_channels,
        kernel,
        padding=tuple(dilation * (side // 2) for side in kernel),
        dilation=dilation,
        norm_cfg=BATCH_NORM,
        act_cfg=None,
    )


class ReceptiveFieldBlock(nn.Module):
    """Four branches that see ever further, joined and added to a shortcut."""

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            [nn.Sequential(conv_norm(in_channels, channels, 1))]
        )
        self.branches.extend(
            nn.Sequential(
                conv_norm(in_channels, channels, 1),
                conv_norm(channels, channels, (1, reach)),
                conv_norm(channels, channels, (reach, 1)),
                conv_norm(channels, channels, 3, dilation=reach),
            )
            for reach in (3, 5, 7)
        )
        self.join = conv_norm(4 * channels, channels, 3)
        self.shortcut = conv_norm(in_channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        joined = self.join(torch.cat([branch(x) for branch in self.branches], 1))
        return (joined + self.shortcut(x)).relu()
