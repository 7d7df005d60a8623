"""GMFlow (Xu et al., CVPR 2022): optical flow by matching transformed features."""

import math
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.key_table import rename
from mmvcod.models.layers.attention import attend

WIDTH = 128  # channels of every feature
STRIDE = 8
# The names in GMFlow's own files, which EMIP's keep.
RENAMES = (
    (r"backbone\.conv1", "encoder.0"),
    (
        r"backbone\.layer(\d)\.(\d)",
        lambda m: f"encoder.{2 * int(m[1]) + int(m[2]) + 1}",
    ),
    (r"backbone\.conv2", "encoder.9"),
    (r"transformer\.layers", "blocks"),
    (r"feature_flow_attn\.q_proj", "smoothing_query"),
    (r"feature_flow_attn\.k_proj", "smoothing_key"),
)


class _InstanceNorm(nn.Module):
    """``nn.InstanceNorm2d``, which would copy channels-last maps twice."""

    def forward(self, x: Tensor) -> Tensor:
        return F.group_norm(x, x.shape[1])


class _Residual(nn.Module):
    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        stride = 1 if in_channels == channels else 2
        self.conv1 = nn.Conv2d(in_channels, channels, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(channels, channels, 3, 1, 1, bias=False)
        self.norm = _InstanceNorm()
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(in_channels, channels, 1, 2), self.norm])

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.conv2(self.norm(self.conv1(x)).relu())).relu()
        return (self.downsample(x) + y).relu()


class _Attention(nn.Module):
    """One head within each window, and perhaps an MLP, on ``(N, 4, L, C)``."""

    def __init__(self, with_mlp: bool) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.merge = (
            nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4)
        )
        self.norm1 = nn.LayerNorm(WIDTH)
        self.with_mlp = with_mlp
        if with_mlp:
            self.mlp = nn.Sequential(
                nn.Linear(2 * WIDTH, 8 * WIDTH, bias=False),
                nn.GELU(),
                nn.Linear(8 * WIDTH, WIDTH, bias=False),
            )
            self.norm2 = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor, other: Tensor, mask: Tensor | None) -> Tensor:
        found = attend(self.q_proj(x), self.k_proj(other), self.v_proj(other), mask)
        message = self.norm1(self.merge(found))
        if self.with_mlp:
            message = self.norm2(self.mlp(torch.cat([x, message], -1)))
        return x + message


class _Exchange(nn.Module):
    """Attention within a frame and then to its partner, in 2 x 2 windows."""

    def __init__(self, shifted: bool) -> None:
        super().__init__()
        self.shifted = shifted
        self.self_attn = _Attention(with_mlp=False)
        self.cross_attn_ffn = _Attention(with_mlp=True)

    def forward(self, x: Tensor) -> Tensor:
        """``(2B, H, W, C)``: the first frames of B pairs, and then the second ones."""
        size = x.shape[1], x.shape[2]
        shift = [side // 4 * self.shifted for side in size]
        mask = _seam_mask(size, shift, x.device) if self.shifted else None
        windows = _to_windows(x.roll([-step for step in shift], (1, 2)))
        partners = windows.roll(len(x) // 2, 0)
        windows = self.self_attn(windows, windows, mask)
        windows = self.cross_attn_ffn(windows, partners, mask)
        grid = windows.reshape(len(x), 2, 2, size[0] // 2, size[1] // 2, WIDTH)
        return grid.transpose(2, 3).reshape(x.shape).roll(shift, (1, 2))


def _to_windows(x: Tensor) -> Tensor:
    """``(N, H, W, C)`` to ``(N, 4, H*W/4, C)``."""
    grid = x.unflatten(2, (2, -1)).unflatten(1, (2, -1)).transpose(2, 3)
    return grid.flatten(3, 4).flatten(1, 2)


def _seam_mask(size: tuple[int, int], shift: list[int], device: torch.device) -> Tensor:
    """Keeps apart the pixels that only the shift's wrapping made neighbours."""
    rows, columns = (
        torch.arange(side, device=device) >= side - step
        for side, step in zip(size, shift, strict=True)
    )
    parts = _to_windows((2 * rows[:, None] + columns)[None, :, :, None])
    return (parts != parts.mT) * -100.0


def _position_code(height: int, width: int, device: torch.device) -> Tensor:
    """Sines and cosines of the row and column within a window, ``(H, W, C)``."""
    periods = 10000 ** (torch.arange(0, WIDTH // 2, 2, device=device) / (WIDTH // 2))
    codes = []
    for side in (height // 2, width // 2):
        turns = torch.arange(1, side + 1, device=device).repeat(2) / side
        angles = 2 * math.pi * turns[:, None] / periods
        codes.append(torch.stack([angles.sin(), angles.cos()], 2).flatten(1))
    return torch.cat(torch.broadcast_tensors(codes[0][:, None], codes[1][None]), 2)


def pixel_grid(height: int, width: int, device: torch.device) -> Tensor:
    """Each pixel's x and y, ``(2, H, W)``."""
    columns, rows = (torch.arange(n, device=device) for n in (width, height))
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy")).float()


class GMFlow(nn.Module):
    """The frozen flow network, in the three parts that EMIP uses on their own.

    Args:
        pretrained: The authors' file ``gmflow_things-e9887eda.pth``, or ``False``.
        depth: The transformer's blocks.
    """

    def __init__(self, pretrained: str | bool = False, depth: int = 6) -> None:
        super().__init__()
        self.pretrained = self.file = pretrained  # --load-from resets the first
        self.encoder = nn.Sequential(
            nn.Conv2d(3, 64, 7, 2, 3, bias=False),
            _InstanceNorm(),
            nn.ReLU(),
            *(_Residual(*two) for two in pairwise((64, 64, 64, 96, 96, WIDTH, WIDTH))),
            nn.Conv2d(WIDTH, WIDTH, 1),
        )
        self.blocks = nn.Sequential(*(_Exchange(n % 2 == 1) for n in range(depth)))
        self.smoothing_query = nn.Linear(WIDTH, WIDTH)
        self.smoothing_key = nn.Linear(WIDTH, WIDTH)
        self.upsampler = nn.Sequential(
            nn.Conv2d(2 + WIDTH, 256, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(256, 9 * STRIDE**2, 1),
        )
        self.requires_grad_(False)

    def init_weights(self) -> None:
        if self.pretrained:
            self.load_file()

    def load_file(self) -> None:
        if not self.file:
            return
        path = Path(str(self.file)).expanduser()
        try:
            theirs = torch.load(path, "cpu", weights_only=True)["model"]
            self.load_state_dict({rename(k, RENAMES): v for k, v in theirs.items()})
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(
                f"{path}: cannot be read as GMFlow's weights ({type(error).__name__}). "
                "Get gmflow_things-e9887eda.pth from github.com/haofeixu/gmflow, and "
                "give its path with --cfg-options model.flow.pretrained=FILE."
            ) from error

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Encoded pairs, twice ``(B, C, H, W)``, to features ``(2B, H, W, C)``."""
        x = torch.cat([first, second]).permute(0, 2, 3, 1)
        return self.blocks(x + _position_code(x.shape[1], x.shape[2], x.device))

    def flows(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Flow to each frame's partner in input pixels, ``(2B, 2, 8H, 8W)``.

        Returns:
            The flow as matched, and as smoothed among similar pixels.
        """
        count, height, width, _ = features.shape
        tokens = features.flatten(1, 2)
        grid = pixel_grid(height, width, features.device).flatten(1).T
        with torch.autocast(features.device.type, enabled=False):  # coordinates
            matched = _attend(tokens, tokens.roll(count // 2, 0), grid) - grid
        query = self.smoothing_query(tokens)
        with torch.autocast(features.device.type, enabled=False):
            keys = self.smoothing_key(query.float())
            smoothed = _attend(query, keys, matched.detach())
        matched, smoothed = (
            flow.mT.unflatten(2, (height, width)) for flow in (matched, smoothed)
        )
        enlarged = F.interpolate(matched, None, STRIDE, "bilinear", align_corners=True)
        return STRIDE * enlarged, STRIDE * self._convex_upsample(smoothed, features)

    def _convex_upsample(self, flow: Tensor, features: Tensor) -> Tensor:
        """Each fine pixel is a learnt mean of 3 x 3 coarse ones."""
        logits = self.upsampler(torch.cat([flow, features.permute(0, 3, 1, 2)], 1))
        shares = logits.unflatten(1, (1, 9, STRIDE**2)).softmax(2)
        around = F.unfold(flow, 3, padding=1).view(len(flow), 2, 9, 1, *flow.shape[2:])
        return F.pixel_shuffle((shares * around).sum(2).flatten(1, 2), STRIDE)


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (queries.float() @ keys.float().mT / WIDTH**0.5).softmax(-1) @ values
