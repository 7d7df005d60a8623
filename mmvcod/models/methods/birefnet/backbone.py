"""BiRefNet's encoder: one Swin Transformer at two scales."""

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from timm.layers import LayerNorm2d
from timm.models.swin_transformer import SwinTransformerBlock
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.layers.sampling import aligned_bilinear


class PadFirstBlock(SwinTransformerBlock):
    """Pad to whole windows and then shift, as the Swin of dense prediction does.

    timm shifts first, which gives other windows wherever padding is needed.
    """

    def _attn(self, x: Tensor) -> Tensor:
        height, width = x.shape[1:3]
        tall, wide = self.window_size
        padded = F.pad(x, (0, 0, 0, -width % wide, 0, -height % tall))
        return super()._attn(padded)[:, :height, :width]


@MODELS.register_module()
class BiRefNetBackbone(BaseModule):
    """Give the frames themselves, and four levels of twice the encoder's width.

    Args:
        encoder: A ``TimmEncoder`` with a Swin Transformer that has
            ``always_partition=True`` and ``strict_img_size=False``.
    """

    def __init__(self, encoder: dict) -> None:
        super().__init__()
        self.encoder = MODELS.build(encoder)
        for block in self.encoder.modules():
            if type(block) is SwinTransformerBlock:
                block.__class__ = PadFirstBlock
                block.attn.fused_attn = True  # type: ignore[misc]
        self.norms = nn.ModuleList(
            LayerNorm2d(width, eps=1e-5) for width in self.encoder.out_channels
        )

    def forward(self, frames: Tensor) -> tuple[Tensor, ...]:
        height, width = map(int, frames.shape[2:])
        if height % 32 or width % 32:
            raise InputError(
                f"BiRefNet needs sides that are multiples of 32, not {height} x {width}"
            )
        half = aligned_bilinear(frames, (height // 2, width // 2))
        pyramids = self.norms, self.encoder(frames), self.encoder(half)
        levels = [
            torch.cat([norm(large), aligned_bilinear(norm(small), large.shape[2:])], 1)
            for norm, large, small in zip(*pyramids, strict=True)
        ]
        last = torch.channels_last
        return frames, *(level.contiguous(memory_format=last) for level in levels)
