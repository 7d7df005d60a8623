"""Small pieces that several components share."""

from typing import Any

import torch.nn.functional as F
from mmcv.cnn import ConvModule
from torch import Tensor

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


def bilinear(x: Tensor, size: tuple[int, ...]) -> Tensor:
    if x.shape[-2:] == size:
        return x
    return F.interpolate(x, size=size, mode="bilinear", align_corners=False)


def animal_probability(logits: Tensor) -> Tensor:
    """From a head's ``(N, 1 or 2, H, W)`` to ``(N, H, W)``, in fp32."""
    logit = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
    return logit.float().sigmoid()
