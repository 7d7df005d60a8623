"""Reading the views of a frame that ``ResizeViews`` stacked as channels."""

import torch
import torch.nn.functional as F
from torch import Tensor

from mmvcod.errors import InputError
from mmvcod.models.layers.common import bilinear


def view_of(x: Tensor, index: int, size: tuple[int, ...]) -> Tensor:
    """One view, ``(N, 3, *size)``. Frames that hold no views are resized instead."""
    count, rest = divmod(int(x.shape[1]), 3)  # a FLOP count traces the shape
    if count < 2 or rest:
        return bilinear(x, size)
    if index >= count:
        raise InputError(f"The model reads more views than ResizeViews' {count}")
    view = x[:, 3 * index : 3 * index + 3]
    if view.shape[2:] != size:
        view = F.interpolate(view, size, mode="nearest-exact")
    return view.contiguous(memory_format=torch.channels_last)
