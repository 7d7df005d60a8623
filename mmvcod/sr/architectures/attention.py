"""Attention within windows, with a bias that a small network makes from each offset.

The official networks pad or roll an image until every window is whole, and then mask
what does not belong. Here a window at the border is simply smaller. That gives the
same values with no mask, which for ART's sparse attention would take gigabytes.
"""

from itertools import pairwise, product

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

Pair = tuple[int, int]  # along the height and the width


class WindowAttention(nn.Module):
    """Turns queries, keys and values, ``(B, H, W, 3, C)``, into ``(B, H, W, C)``."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        hidden = width // 16
        self.pos_proj = nn.Linear(2, hidden)
        self.pos1, self.pos2, self.pos3 = (
            nn.Sequential(nn.LayerNorm(hidden), nn.ReLU(), nn.Linear(hidden, outputs))
            for outputs in (hidden, hidden, heads)
        )

    def forward(self, qkv: Tensor, window: Pair, shift: Pair = (0, 0)) -> Tensor:
        """Attend within each cell of a grid that has a corner at ``shift``."""
        mixed = torch.empty_like(qkv[..., 0, :])
        bias = self.bias(window)
        for rows, columns in product(*map(_runs, qkv.shape[1:3], window, shift)):
            part = qkv[:, rows, columns]
            h, w = map(min, part.shape[1:3], window)
            layout = "b (y h) (x w) t (n c) -> t (b y x) n (h w) c"
            queries, keys, values = rearrange(part, layout, h=h, w=w, n=self.heads)
            mask = bias[:, :h, :w, :h, :w].reshape(1, self.heads, h * w, h * w)
            mixed[:, rows, columns] = rearrange(
                F.scaled_dot_product_attention(queries, keys, values, mask),
                "(b y x) n (h w) c -> b (y h) (x w) (n c)",
                b=len(qkv),
                y=part.shape[1] // h,
                h=h,
            )
        return mixed

    def bias(self, window: Pair) -> Tensor:
        """``(heads, h, w, h, w)``, by the query's position and then the key's."""
        h, w = window
        steps = torch.arange(h - 1, -h, -1), torch.arange(w - 1, -w, -1)
        offsets = torch.cartesian_prod(*steps).to(self.pos_proj.weight)
        table = self.pos3(self.pos2(self.pos1(self.pos_proj(offsets))))
        table = table.T.reshape(self.heads, 2 * h - 1, 2 * w - 1)
        # A query sees one window of the table, and a later query an earlier window.
        return table.unfold(1, h, 1).unfold(2, w, 1).flip(1, 2)


def _runs(length: int, window: int, shift: int) -> list[slice]:
    """Cut an axis into the part before the grid, its whole windows, and the rest."""
    cuts = sorted({0, shift, length - (length - shift) % window, length})
    return [slice(*ends) for ends in pairwise(cuts)]
