"""BiRefNet's decoder, which refers back to the frame and to its gradients."""

from collections.abc import Sequence
from typing import Any, cast

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from mmseg.utils import ConfigType, SampleList
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.sampling import aligned_bilinear
from mmvcod.models.losses.terms import labelled_mean
from mmvcod.models.methods.birefnet.blocks import DecoderBlock

_STRIDES = (32, 16, 8, 4)


def _reference(in_channels: int, out_channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_channels, 64, 3, padding=1),
        nn.Conv2d(64, out_channels, 3, padding=1),
    )


class GradientGate(nn.Module):
    """Weigh features by a branch that learns the frame's gradients on the animal."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(channels, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(True)
        )
        self.attention = nn.Conv2d(16, 1, 1)
        self.gradient_score = nn.Conv2d(16, 1, 1)
        self.mask_score = nn.Conv2d(channels, 1, 1)

    def forward(self, x: Tensor, sides: list | None) -> Tensor:
        """Also append the logits of the mask and the gradients to ``sides``."""
        features = self.features(x)
        if sides is not None:
            sides.append((self.mask_score(x), self.gradient_score(features)))
        return x * self.attention(features).sigmoid()


@MODELS.register_module()
class BiRefNetHead(BinaryHead):
    """Decode what ``BiRefNetBackbone`` gives to logits at the frames' size.

    ``loss_decode`` also applies to the side outputs at strides 32, 16 and 8.

    Args:
        in_channels: Channels of the four levels, finest first.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self, in_channels: Sequence[int] = (384, 768, 1536, 3072), **kwargs: Any
    ) -> None:
        widths = list(in_channels[::-1])
        outs = [*widths[1:], widths[-1] // 2]
        referred = [width // 8 for width in (widths[0], *widths)]
        kwargs = dict(init_cfg=None, align_corners=True) | kwargs
        super().__init__([3, *in_channels], outs[-1] + referred[-1], **kwargs)
        self.squeeze = DecoderBlock(sum(widths), widths[0])
        self.references = nn.ModuleList(
            map(_reference, [3 * stride**2 for stride in (*_STRIDES, 1)], referred)
        )
        self.blocks = nn.ModuleList(
            DecoderBlock(widths[at] + referred[at], outs[at]) for at in range(4)
        )
        self.gates = nn.ModuleList(map(GradientGate, widths[1:]))
        self.laterals = nn.ModuleList(nn.Conv2d(n, n, 1) for n in widths[1:])

    def forward(self, inputs: Sequence[Tensor], sides: list | None = None) -> Tensor:
        frames, *levels = self._transform_inputs(inputs)
        coarsest = levels[-1].shape[2:]
        x = self.squeeze(torch.cat([aligned_bilinear(x, coarsest) for x in levels], 1))
        for at, stride in enumerate(_STRIDES):
            reference = self.references[at](_tiles(frames, stride))
            x = self.blocks[at](torch.cat([x, reference], 1))
            if at < len(self.gates):
                finer = self.laterals[at](levels[-2 - at])
                x = aligned_bilinear(self.gates[at](x, sides), finer.shape[2:]) + finer
        return self._score(x, frames)

    def _score(self, x: Tensor, frames: Tensor) -> Tensor:
        """``conv_seg`` on the enlarged features and the frames' last reference.

        All of that is linear, so the weights are multiplied first and only one
        channel is enlarged. Otherwise 240 channels would have the frames' size.
        """
        weight = self.conv_seg.weight.float()
        for_features, for_frames = weight.tensor_split([x.shape[1]], 1)
        first, second = cast(Any, self.references[-1])
        mix = for_frames.flatten()
        kernel = (mix[:, None, None, None] * second.weight).sum(0, keepdim=True)
        bias = (mix * second.bias).sum() + self.conv_seg.bias
        seen = first(frames.contiguous(memory_format=torch.channels_last))
        coarse = F.conv2d(x, for_features).float()
        detail = F.conv2d(seen, kernel, bias, padding=1)
        return aligned_bilinear(coarse, frames.shape[2:]) + detail

    def loss(
        self,
        inputs: Sequence[Tensor],
        batch_data_samples: SampleList,
        train_cfg: ConfigType,
    ) -> dict:
        sides: list[tuple[Tensor, Tensor]] = []
        losses = self.loss_by_feat(self(inputs, sides), batch_data_samples)
        labelled = self._stack_batch_gt(batch_data_samples) != self.ignore_index
        gradients, gradient_losses = _laplacian(inputs[0]), []
        for stride, side in zip(_STRIDES, sides, strict=False):
            mask, found = (
                aligned_bilinear(x.float(), labelled.shape[2:]) for x in side
            )
            for name, loss in self.loss_by_feat(mask, batch_data_samples).items():
                losses[f"{name}_{stride}"] = loss
            # As in the authors' code, the gradient also flows into this target.
            target = (gradients * mask).sigmoid()
            entropy = F.binary_cross_entropy_with_logits(
                found, target, reduction="none"
            )
            gradient_losses.append(labelled_mean(entropy, labelled))
        return losses | dict(loss_gradients=sum(gradient_losses))


def _tiles(frames: Tensor, count: int) -> Tensor:
    """Cut frames into ``count`` x ``count`` tiles, and stack those as channels."""
    cut = frames.unflatten(3, (count, -1)).unflatten(2, (count, -1))
    return cut.permute(0, 3, 5, 1, 2, 4).flatten(3).permute(0, 3, 1, 2)


def _laplacian(frames: Tensor) -> Tensor:
    """The grey frame under a 5 x 5 Laplacian whose absolute values sum to 1."""
    grey = frames.float().mean(1, keepdim=True)
    around = F.avg_pool2d(F.pad(grey, (2,) * 4, mode="reflect"), 5, stride=1)
    return (around - grey) * 25 / 48
