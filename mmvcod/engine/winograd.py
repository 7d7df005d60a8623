"""Winograd's method down the rows of a convolution (Lavin and Gray, CVPR 2016).

Four rows of a 3x3 convolution then take six 1x3 products, not twelve, and those of a
5x5 take eight, not twenty. oneDNN has no such kernel for AVX2, where its plain one
already runs at the CPU's limit.
"""

from collections.abc import Callable
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

_BAND = 4  # rows of the output that are computed together
_POINTS = (1, 0, -1, 2, -2, 0.5, -0.5)  # at 1, a bias reaches every row once


@cache
def _evaluation(side: int, terms: int) -> Tensor:
    """From a polynomial's terms to its values at the points, and at infinity."""
    points = torch.tensor(_POINTS[: _BAND + side - 2], dtype=torch.float64)
    return torch.cat([points[:, None] ** torch.arange(terms), torch.eye(terms)[-1:]])


@cache
def _transforms(side: int) -> tuple[Tensor, Tensor]:
    """From a band of the input to the points, and from there to the output's."""
    interpolation = _evaluation(side, _BAND + side - 1).inverse()
    return (
        interpolation.T.float().contiguous(),
        _evaluation(side, _BAND).T.float().contiguous(),
    )


def row_kernels(weight: Tensor) -> Tensor:
    """From ``(O, I, k, k)`` to a kernel of one row for each point."""
    side = weight.shape[2]
    mixed = torch.einsum("pr,oirc->poic", _evaluation(side, side), weight.double())
    return mixed.float()[:, :, :, None]


def by_rows(x: Tensor, side: int, convolve: Callable[[int, Tensor], Tensor]) -> Tensor:
    """A convolution that keeps the size of a channels-last ``(N, C, H, W)``.

    Args:
        x: The input.
        side: The kernel's.
        convolve: Applies one point's row kernel, and the bias at the first point.
    """
    count, channels, height, width = x.shape
    to_points, to_rows = _transforms(side)
    padding = 0, 0, side // 2, side // 2 + -height % _BAND
    rows = F.pad(x.permute(0, 2, 3, 1).flatten(2), padding)
    bands = rows.unfold(1, len(to_points), _BAND).mT  # (N, H/4, points, W*C)
    mixed = x.new_empty(len(to_points), *bands.shape[:2], width * channels)
    for image, target in zip(bands, mixed.permute(1, 2, 0, 3), strict=True):
        torch.bmm(to_points.expand(len(image), -1, -1), image, out=target)
    images = mixed.view(len(mixed), 1, -1, width, channels).permute(0, 1, 4, 2, 3)
    products = [
        convolve(point, image)[0].permute(1, 2, 0).flatten(1)
        for point, image in enumerate(images)
    ]
    y = to_rows @ torch.stack(products, 1)  # (N*H/4, 4, W*O)
    y = y.view(count, -1, width, y.shape[2] // width)[:, :height]
    return y.permute(0, 3, 1, 2)
