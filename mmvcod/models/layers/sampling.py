"""Reading features between their pixels."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor


def aligned_bilinear(x: Tensor, size: Sequence[int]) -> Tensor:
    """A bilinear resize that keeps the corner pixels' values."""
    if tuple(x.shape[2:]) == tuple(size):
        return x
    return F.interpolate(x, tuple(size), mode="bilinear", align_corners=True)


def sample_taps(x: Tensor, shift: Tensor, down: Tensor, across: Tensor) -> Tensor:
    """Read a kernel's taps around every pixel, each moved by its own shift.

    Args:
        x: ``(N, C, H, W)``. It is zero outside.
        shift: ``(N, R, K, 2, H, W)``, as (dy, dx) in pixels.
        down: The R rows of the kernel, as distances from its centre.
        across: Its K columns, likewise.

    Returns:
        ``(N, C, R*K, H, W)``, in at least fp32: bf16 holds no fractions past 128.
    """
    height, width = x.shape[2:]
    precise = torch.promote_types(x.dtype, torch.float32)
    steps = torch.arange(max(height, width), device=x.device, dtype=precise)
    dy, dx = shift.to(precise).unbind(3)
    rows = dy + down.view(-1, 1, 1, 1) + steps[:height, None]
    columns = dx + across.view(-1, 1, 1) + steps[:width]
    grid = torch.stack([(2 * columns + 1) / width, (2 * rows + 1) / height], -1) - 1
    taps = F.grid_sample(x.to(precise), grid.flatten(1, 3), align_corners=False)
    return taps.unflatten(2, (-1, height))
