"""Per-pixel attention over zoom levels (ZoomNeXt's MHSIU, Pang et al., 2024)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.common import bilinear, conv_norm_relu


class ScaleMerge(nn.Module):
    """Merge one pyramid level of several views into the 1x view's size.

    Each of ``num_heads`` channel groups weighs the views at every pixel.
    """

    def __init__(
        self, channels: int, scales: Sequence[float], num_heads: int, norm_cfg: dict
    ) -> None:
        super().__init__()
        self.scales = list(scales)
        self.num_heads = num_heads
        stacked, head = len(scales) * channels, channels // num_heads
        self.before_resize = nn.ModuleList(
            nn.Identity()
            if scale == 1
            else conv_norm_relu(channels, channels, 3, norm_cfg)
            for scale in scales
        )
        self.after_resize = nn.ModuleList(
            conv_norm_relu(channels, channels, 3, norm_cfg) for _ in scales
        )
        self.values = conv_norm_relu(stacked, stacked, 1, norm_cfg)
        self.keys = conv_norm_relu(stacked, stacked, 1, norm_cfg)
        self.attention = nn.Sequential(
            conv_norm_relu(len(scales) * head, head, 1, norm_cfg),
            conv_norm_relu(head, head, 3, norm_cfg),
            nn.Conv2d(head, len(scales), 1),
        )

    def forward(self, views: Sequence[Tensor]) -> Tensor:
        reference = views[self.scales.index(1)]
        size = reference.shape[2], reference.shape[3]
        aligned = []
        for view, scale, before, after in zip(
            views, self.scales, self.before_resize, self.after_resize, strict=True
        ):
            view = before(view)
            if scale > 1:  # the maximum keeps small cues that a mean would lose
                view = F.adaptive_max_pool2d(view, size) + F.adaptive_avg_pool2d(
                    view, size
                )
            aligned.append(after(bilinear(view, size)))
        stacked = torch.cat(aligned, dim=1)

        split = len(self.scales), self.num_heads, -1
        keys = self.keys(stacked).unflatten(1, split)  # (N, S, heads, D, H, W)
        keys = keys.transpose(1, 2).flatten(2, 3).flatten(0, 1)  # (N*heads, S*D, H, W)
        weights = self.attention(keys).softmax(1).unflatten(0, (-1, self.num_heads))
        weights = weights.transpose(1, 2).unsqueeze(3)  # (N, S, heads, 1, H, W)
        values = self.values(stacked).unflatten(1, split)
        return (weights * values).sum(1).flatten(1, 2)
