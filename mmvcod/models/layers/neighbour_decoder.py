"""SINet-V2's neighbour connection decoder (Fan et al., TPAMI 2022)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu
from mmvcod.models.layers.receptive_field import conv_norm


class NeighbourDecoder(nn.Module):
    """Three levels of one width, finest first, to ``3 * channels`` at the finest.

    Each level is multiplied by the one above it, and then they are stacked. The
    caller turns the result into logits with a 1x1 convolution.

    Args:
        channels: The width of each level.
        relu: End every convolution in a ReLU, as DGNet does.
        neighbours: Otherwise the coarsest level multiplies the finest directly, as in
            the first SINet.
        extra_channels: Those of a fourth input, at the finest size, which is only
            stacked on. They add to the output's width.
    """

    def __init__(
        self,
        channels: int,
        relu: bool = False,
        neighbours: bool = True,
        extra_channels: int = 0,
    ) -> None:
        super().__init__()

        def conv(width: int) -> nn.Module:
            if relu:
                return conv_norm_relu(width, width, 3, BATCH_NORM)
            return conv_norm(width, width, 3)

        self.neighbours = neighbours
        self.raised = nn.ModuleList(map(conv, [channels] * 4 + [2 * channels]))
        self.join_middle = conv(2 * channels)
        self.join_fine = conv(3 * channels + extra_channels)
        self.smooth = conv(3 * channels + extra_channels)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        fine, middle, coarse, *extra = levels
        coarse = resized_to(coarse, middle)
        gated_middle = self.raised[0](coarse) * middle
        gate = gated_middle if self.neighbours else coarse
        gated_fine = (
            self.raised[1](resized_to(gate, fine))
            * self.raised[2](resized_to(middle, fine))
            * fine
        )
        x = self.join_middle(torch.cat([gated_middle, self.raised[3](coarse)], 1))
        x = torch.cat([gated_fine, self.raised[4](resized_to(x, fine)), *extra], 1)
        return self.smooth(self.join_fine(x))


def resized_to(x: Tensor, other: Tensor) -> Tensor:
    """Bilinear resizing with the corners aligned, as SINet and its successors use."""
    return F.interpolate(x, other.shape[2:], mode="bilinear", align_corners=True)
