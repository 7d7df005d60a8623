"""SINet-V2's neighbour connection decoder (Fan et al., TPAMI 2022)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.receptive_field import conv_norm


class NeighbourDecoder(nn.Module):
    """Three levels of one width, finest first, to ``3 * channels`` at the finest.

    Each level is multiplied by the one above it, and then they are stacked. The
    caller turns the result into logits with a 1x1 convolution.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.raised = nn.ModuleList(
            conv_norm(width, width, 3) for width in [channels] * 4 + [2 * channels]
        )
        self.join_middle = conv_norm(2 * channels, 2 * channels, 3)
        self.join_fine = conv_norm(3 * channels, 3 * channels, 3)
        self.smooth = conv_norm(3 * channels, 3 * channels, 3)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        fine, middle, coarse = levels
        coarse = _resized_to(coarse, middle)
        gated_middle = self.raised[0](coarse) * middle
        gated_fine = (
            self.raised[1](_resized_to(gated_middle, fine))
            * self.raised[2](_resized_to(middle, fine))
            * fine
        )
        x = self.join_middle(torch.cat([gated_middle, self.raised[3](coarse)], 1))
        x = torch.cat([gated_fine, self.raised[4](_resized_to(x, fine))], 1)
        return self.smooth(self.join_fine(x))


def _resized_to(x: Tensor, other: Tensor) -> Tensor:
    return F.interpolate(x, other.shape[2:], mode="bilinear", align_corners=True)
