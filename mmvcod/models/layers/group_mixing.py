"""The decoder's unit (ZoomNeXt's RGPU, Pang et al., 2024)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.common import conv_norm_relu
from mmvcod.models.layers.frame_difference import FrameDifferenceAttention


class GroupMixing(nn.Module):
    """A residual block whose channel groups refine one another in a chain.

    Each group gives features, a hint for the next group, and evidence for a
    gate over all channels. With ``num_frames`` above 1, frames exchange their
    differences before the groups are fused.
    """

    def __init__(
        self, channels: int, num_groups: int, num_frames: int, norm_cfg: dict
    ) -> None:
        super().__init__()
        self.width = width = channels // 2
        expanded = num_groups * width
        self.expand = conv_norm_relu(channels, expanded, 1, norm_cfg)
        self.chain = nn.ModuleList(
            conv_norm_relu(
                width if index == 0 else 2 * width,
                2 * width if index == num_groups - 1 else 3 * width,
                3,
                norm_cfg,
            )
            for index in range(num_groups)
        )
        self.gate = nn.Sequential(
            nn.Conv2d(expanded, width, 1),
            nn.ReLU(),
            nn.Conv2d(width, expanded, 1),
            nn.Softmax(dim=1),
        )
        self.temporal = (
            FrameDifferenceAttention(num_frames) if num_frames > 1 else nn.Identity()
        )
        self.fuse = conv_norm_relu(expanded, channels, 3, norm_cfg, act_cfg=None)
        # Near the identity at first. Four full-strength units in a row would bury
        # the finer levels under the coarsest, and learn only blobs.
        nn.init.constant_(self.fuse.norm.weight, 0.1)

    def forward(self, x: Tensor) -> Tensor:
        features, evidence = [], []
        hint: list[Tensor] = []
        groups = self.expand(x).split(self.width, dim=1)
        for group, conv in zip(groups, self.chain, strict=True):
            out, *hint, gate = conv(torch.cat([group, *hint], 1)).split(self.width, 1)
            features.append(out)
            evidence.append(gate.mean((2, 3), keepdim=True))
        gated = torch.cat(features, dim=1) * self.gate(torch.cat(evidence, dim=1))
        return F.relu(x + self.fuse(self.temporal(gated)))
