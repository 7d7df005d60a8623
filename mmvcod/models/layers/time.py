"""Working along time on tensors that have it folded into the batch."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.errors import InputError


def unfold_time(x: Tensor, num_frames: int) -> Tensor:
    """``(B*T, ...)`` to ``(B, T, ...)``."""
    if x.shape[0] % num_frames:
        raise InputError(
            f"A batch of {x.shape[0]} frames is not whole clips of {num_frames}. "
            "Give the dataset's clip_len and the model's num_frames one value."
        )
    return x.unflatten(0, (-1, num_frames))


def stack_neighbours(x: Tensor, num_frames: int, span: int) -> Tensor:
    """Stack the ``span`` frames around each frame as channels, earliest first.

    ``(B*T, C, H, W)`` to ``(B*T, span*C, H, W)``. A clip's ends repeat, since
    zeros there would look like motion.
    """
    if span == 1:
        return x
    clips = unfold_time(x.permute(0, 2, 3, 1), num_frames)  # (B, T, H, W, C)
    reach = span // 2
    padded = torch.cat([clips[:, :1]] * reach + [clips] + [clips[:, -1:]] * reach, 1)
    stacked = torch.cat([padded[:, t : t + num_frames] for t in range(span)], -1)
    return stacked.flatten(0, 1).permute(0, 3, 1, 2)


def clip_conv3d(
    x: Tensor, weight: Tensor, bias: Tensor | None, num_frames: int
) -> Tensor:
    """A size-keeping 3D convolution of ``(B*T, C, H, W)`` by ``(O, C, kt, kh, kw)``.

    It runs as one 2D convolution over stacked neighbours, which keeps time in
    the batch and the memory channels-last.
    """
    span, height, width = weight.shape[2:]
    flat = weight.transpose(1, 2).flatten(1, 2)  # (O, kt*C, kh, kw)
    stacked = stack_neighbours(x, num_frames, span)
    return F.conv2d(stacked, flat, bias, padding=(height // 2, width // 2))


def is_temporal(module: nn.Module) -> bool:
    """Whether the frames of a clip may affect each other in a module."""
    return any(hasattr(part, "num_frames") for part in module.modules())
