"""Channel attention on frame differences (ZoomNeXt's temporal routing)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.models.layers.time import unfold_time


class FrameDifferenceAttention(nn.Module):
    """Add to ``(B*T, C, H, W)`` what changed between the frames of each clip."""

    starts_as_identity = True

    def __init__(self, num_frames: int) -> None:
        super().__init__()
        self.num_frames = num_frames
        self.key_value = nn.Linear(num_frames, 2 * num_frames, bias=False)
        self.mix = nn.Conv2d(num_frames, num_frames, 3, padding=1, bias=False)
        self.out = nn.Conv2d(num_frames, num_frames, 3, padding=1, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, x: Tensor) -> Tensor:
        _, channels, height, width = x.shape
        clips = unfold_time(x, self.num_frames).flatten(3)  # (B, T, C, HW)
        change = clips.roll(1, dims=1) - clips
        # Layer norm along time. The differences around a cycle sum to 0 already.
        query = change * torch.rsqrt(change.square().mean(1, keepdim=True) + 1e-5)

        mixed = self.key_value.weight @ query.flatten(2)  # (B, 2T, C*HW)
        key, value = mixed.unflatten(2, (channels, -1)).chunk(2, dim=1)
        affinity = query @ key.transpose(2, 3) * (height * width) ** -0.5
        routed = affinity.softmax(-1) @ value  # (B, T, C, HW)

        # Time takes the place of channels, so that the convolutions mix frames.
        routed = routed.transpose(1, 2).reshape(-1, self.num_frames, height, width)
        update = self.out(F.relu(self.mix(routed)))  # (B*C, T, H, W)
        return x + update.unflatten(0, (-1, channels)).transpose(1, 2).flatten(0, 1)
