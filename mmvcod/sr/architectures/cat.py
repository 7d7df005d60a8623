"""CAT, the Cross Aggregation Transformer (Chen et al., NeurIPS 2022).

CAT-R and CAT-R-2 attend within rectangles, and CAT-A and CAT-A-2 within stripes that
span the image.
"""

import math
import re

import numpy as np
import torch
from spandrel import Architecture, ImageModelDescriptor, StateDict
from spandrel.util import KeyCondition
from torch import Tensor, nn

from mmvcod.sr.architectures.attention import Pair, WindowAttention
from mmvcod.sr.architectures.common import describe
from mmvcod.sr.architectures.transformer import (
    TransformerUpscaler,
    TrunkSize,
    convolve,
)

WHOLE = 0  # as a window's side: it spans the image
_DERIVED = ("attn_mask_0", "attn_mask_1", "rpe_biases", "relative_position_index")
_RENAMES = (
    (r"^before_RG\.1", "norm_first"),
    (r"(?<=\.)(qkv|proj|get_v)(?=\.)", r"attn.\1"),
    (r"attns\.(\d)\.pos(?=\.)", r"attn.halves.\1"),
)


class RectangleAttention(nn.Module):
    """Half of the heads attend within ``window``, and half within its transpose."""

    def __init__(self, width: int, heads: int, window: Pair, shifted: bool) -> None:
        super().__init__()
        self.windows, self.shifted = (window, window[::-1]), shifted
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.halves = nn.ModuleList(
            WindowAttention(width // 2, heads // 2) for _ in self.windows
        )
        self.get_v = nn.Conv2d(width, width, 3, padding=1, groups=width)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(x).unflatten(3, (3, -1))
        mixed = []
        for attend, half, (h, w) in zip(
            self.halves, qkv.chunk(2, -1), self.windows, strict=True
        ):
            shift = (h // 2, w // 2) if self.shifted else (0, 0)
            mixed.append(attend(half, (h or x.shape[1], w or x.shape[2]), shift))
        return self.proj(torch.cat(mixed, -1) + convolve(self.get_v, qkv[..., 2, :]))


class CAT(TransformerUpscaler):
    """Each group has one of ``windows``, which every second block shifts by half."""

    def __init__(self, size: TrunkSize, heads: int, windows: list[Pair]) -> None:
        attentions = [
            [RectangleAttention(size.width, heads, window, n % 2 == 1) for n in blocks]
            for window, blocks in zip(windows, map(range, size.depths), strict=True)
        ]
        super().__init__(size, attentions)
        self.multiple = max(map(max, windows))

    def forward(self, x: Tensor) -> Tensor:
        height, width = x.shape[2:]
        # The authors' test mirrors the image out to whole windows, edge pixel first.
        rows, columns = (
            np.pad(np.arange(side), (0, -side % self.multiple), "symmetric").tolist()
            for side in (height, width)
        )
        large = super().forward(x[:, :, rows][..., columns])
        return large[..., : height * self.scale, : width * self.scale]


class CATArchitecture(Architecture[CAT]):
    def __init__(self) -> None:
        keys = "before_RG.1.bias", "layers.0.blocks.0.get_v.bias", "upsample.0.bias"
        super().__init__(id="CAT", detect=KeyCondition.has_all(*keys))

    def load(self, state_dict: StateDict) -> ImageModelDescriptor[CAT]:
        size = TrunkSize.of(state_dict)
        heads = 2 * len(state_dict["layers.0.blocks.0.attns.0.pos.pos3.2.weight"])
        windows = [_window(state_dict, group) for group in range(len(size.depths))]
        weights = {
            _our_name(key): tensor
            for key, tensor in state_dict.items()
            if not key.endswith(_DERIVED)
        }
        return describe(self, CAT(size, heads, windows), weights)


def _window(weights: StateDict, group: int) -> Pair:
    """Read a group's window from the buffers that its first shifted block saved."""
    block = f"layers.{group}.blocks.1"
    if (offsets := weights.get(f"{block}.attns.0.rpe_biases")) is not None:
        height, width = (offsets[-1].long() + 1).tolist()
        return height, width
    # A training crop of side S has S / s stripes of S * s pixels.
    stripes, pixels, _ = weights[f"{block}.attn_mask_0"].shape
    return WHOLE, math.isqrt(pixels // stripes)


def _our_name(key: str) -> str:
    for pattern, name in _RENAMES:
        key = re.sub(pattern, name, key)
    return key
