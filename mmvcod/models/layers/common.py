"""Small pieces that several components share."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from torch import Tensor, nn

BATCH_NORM = dict(type="BN")


def conv_norm_relu(
    in_channels: int,
    out_channels: int,
    kernel_size: int,
    norm_cfg: dict,
    dilation: int = 1,
    **kwargs: Any,
) -> ConvModule:
    """A ``ConvModule`` that keeps the height and width."""
    return ConvModule(
        in_channels,
        out_channels,
        kernel_size,
        padding=dilation * (kernel_size // 2),
        dilation=dilation,
        norm_cfg=norm_cfg,
        **kwargs,
    )


def apply_to_views(block: ConvModule, views: Sequence[Tensor]) -> list[Tensor]:
    """Run a ``conv_norm_relu`` on maps of several sizes as if they were one batch.

    One at a time, each would train on its own batch-norm statistics, and then be
    tested on the running blend of them all.
    """
    is_batch_norm = isinstance(block.norm, nn.modules.batchnorm._BatchNorm)
    if len(views) == 1 or not (is_batch_norm and block.norm.training):
        return [block(view) for view in views]
    maps = [block.conv(view).permute(0, 2, 3, 1) for view in views]  # (N, H, W, C)
    pixels = torch.cat([each.flatten(1, 2) for each in maps], dim=1)  # (N, P, C)
    normed = block.activate(block.norm(pixels[:, :, None].permute(0, 3, 1, 2)))
    parts = normed.permute(0, 2, 3, 1).split([m[0, ..., 0].numel() for m in maps], 1)
    return [
        part.reshape(each.shape).contiguous().permute(0, 3, 1, 2)
        for part, each in zip(parts, maps, strict=True)
    ]


def bilinear(x: Tensor, size: tuple[int, ...]) -> Tensor:
    if x.shape[-2:] == size:
        return x
    return F.interpolate(x, size=size, mode="bilinear", align_corners=False)


def animal_probability(logits: Tensor) -> Tensor:
    """From a head's ``(N, 1 or 2, H, W)`` to ``(N, H, W)``, in fp32."""
    logit = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
    return logit.float().sigmoid()
