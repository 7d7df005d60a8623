"""BiRefNet's decoder block, with deformable convolutions of several sizes."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu
from mmvcod.models.layers.sampling import sample_taps

_WIDTH, _BRANCH_WIDTH = 64, 256


class DeformableBranch(nn.Module):
    """A modulated deformable convolution, batch norm and ReLU."""

    def __init__(self, kernel_size: int) -> None:
        super().__init__()
        taps, padding = kernel_size**2, kernel_size // 2
        self.offset = nn.Conv2d(_WIDTH, 2 * taps, kernel_size, padding=padding)
        self.modulation = nn.Conv2d(_WIDTH, taps, kernel_size, padding=padding)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        plain = nn.Conv2d(_WIDTH, _BRANCH_WIDTH, kernel_size)
        self.weight = plain.weight  # for its usual start
        self.bn = nn.BatchNorm2d(_BRANCH_WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        size = self.weight.shape[2]
        offsets = self.offset(x).unflatten(1, (size, 1, size, 2))
        gains = 2 * self.modulation(x).sigmoid().unflatten(1, (size, 1, size))
        planar = x.float().contiguous()
        reach = torch.arange(size, device=x.device) - size // 2
        total: Any = 0
        # A row of the kernel at a time: all 49 taps would take 820 MB a frame.
        for row in range(size):
            taps = sample_taps(planar, offsets[:, row], reach[row : row + 1], reach)
            taps = (taps * gains[:, row]).flatten(3).flatten(1, 2)  # (N, C*K, H*W)
            total = total + taps.mT @ self.weight[:, :, row].flatten(1).T
        return F.relu(self.bn(total.mT.unflatten(2, x.shape[2:])), inplace=True)


class DecoderBlock(nn.Module):
    """Narrow the features, gather context at several ranges, and widen them again."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(
            nn.Conv2d(in_channels, _WIDTH, 3, padding=1),
            nn.BatchNorm2d(_WIDTH),
            nn.ReLU(inplace=True),
        )
        self.branches = nn.ModuleList(map(DeformableBranch, (1, 1, 3, 7)))
        self.pooled = conv_norm_relu(_WIDTH, _BRANCH_WIDTH, 1, BATCH_NORM)
        self.join = conv_norm_relu(5 * _BRANCH_WIDTH, _WIDTH, 1, BATCH_NORM)
        self.dropout = nn.Dropout(0.5)
        self.widen = nn.Sequential(
            nn.Conv2d(_WIDTH, out_channels, 3, padding=1), nn.BatchNorm2d(out_channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.narrow(x)
        parts = [branch(x) for branch in self.branches]
        pooled = torch.zeros_like(parts[0]) + self.pooled(x.mean((2, 3), True))
        return self.widen(self.dropout(self.join(torch.cat([*parts, pooled], 1))))
