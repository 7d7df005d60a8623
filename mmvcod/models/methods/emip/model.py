"""Short-term EMIP: a segmenting stream and a flow stream that prompt each other."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from mmseg.utils import SampleList, add_prefix
from timm.layers import LayerNorm2d
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.key_table import Weights
from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu
from mmvcod.models.layers.neighbour_decoder import NeighbourDecoder
from mmvcod.models.methods.emip.gmflow import STRIDE, WIDTH, GMFlow
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor
from mmvcod.models.segmentors.contract import Features

_HEADS = 2
_HIDDEN = 340  # 2.66 times the width


def reduction(in_channels: int, channels: int) -> nn.Sequential:
    return nn.Sequential(
        conv_norm_relu(in_channels, channels, 3, BATCH_NORM),
        conv_norm_relu(channels, channels, 3, BATCH_NORM),
    )


def _mix_then_filter(channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(WIDTH, channels, 1, bias=False),
        nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
    )


class Prompting(nn.Module):
    """Restormer's block (Zamir et al., CVPR 2022), with keys from a prompt.

    Attention runs between channels, so it costs no more than a convolution.
    """

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(LayerNorm2d(WIDTH, eps=1e-5) for _ in range(3))
        self.query = _mix_then_filter(WIDTH)
        self.key_value = _mix_then_filter(2 * WIDTH)
        self.temperature = nn.Parameter(torch.ones(_HEADS, 1, 1))
        self.project = nn.Conv2d(WIDTH, WIDTH, 1, bias=False)
        self.expand = _mix_then_filter(2 * _HIDDEN)
        self.contract = nn.Conv2d(_HIDDEN, WIDTH, 1, bias=False)

    def forward(self, x: Tensor, prompt: Tensor) -> Tensor:
        projected = self.query(self.norms[0](x)), self.key_value(self.norms[1](prompt))
        heads = torch.cat(projected, 1).flatten(2).unflatten(1, (3, _HEADS, -1))
        query, key, value = heads.unbind(1)  # (N, heads, C/heads, HW)
        affinity = F.normalize(query, dim=3) @ F.normalize(key, dim=3).mT
        message = (affinity * self.temperature).softmax(3) @ value
        x = x + self.project(message.reshape(x.shape))
        gate, hidden = self.expand(self.norms[2](x)).chunk(2, dim=1)
        return x + self.contract(F.gelu(gate) * hidden)


class MatchEncoder(nn.Module):
    """Two convolutions over the volume of every pixel's match with every other.

    The volume is a product of two ``(HW, C)`` matrices. So the second frame is
    multiplied into the first kernel, which then runs on the first frame: the same
    result in a seventh of the operations.
    """

    def __init__(self, pixels: int) -> None:
        super().__init__()
        hidden = pixels // 2
        self.kernels = nn.Linear(pixels, 9 * hidden, bias=False)
        self.norm = nn.BatchNorm2d(hidden)
        self.out = nn.Conv2d(hidden, WIDTH, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        """From ``GMFlow``'s ``(2B, H, W, C)`` to ``(B, C, H, W)``."""
        first, second = features.permute(0, 3, 1, 2).chunk(2)
        if first[0, 0].numel() != self.kernels.in_features:
            raise InputError("EMIP's input must have the size of model.size")
        kernels = self.kernels(second.flatten(2) / WIDTH**0.5)  # (B, C, 9*hidden)
        patches = F.unfold(first, 3, padding=1).mT  # (B, HW, C*9)
        x = patches @ kernels.reshape(len(first), 9 * WIDTH, -1)
        return self.out(self.norm(x.mT.unflatten(2, first.shape[2:])).relu())


@MODELS.register_module()
class EMIPHead(BinaryHead):
    """Decode three levels, the finest of which a fourth input prompts.

    Args:
        channels: The width of the two coarser levels.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(self, channels: int = 32, **kwargs: Any) -> None:
        super().__init__([WIDTH, channels, channels, WIDTH], 3 * channels, **kwargs)
        self.prompting = Prompting()
        self.reduce = reduction(WIDTH, channels)
        self.neighbours = NeighbourDecoder(channels, relu=True)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        fine, middle, coarse, prompt = inputs
        fine = self.reduce(self.prompting(fine, prompt))
        return self.cls_seg(self.neighbours([fine, middle, coarse]))


@MODELS.register_module()
class EMIP(ClipSegmentor):
    """Predict the first of two frames from its appearance and its motion.

    Args:
        flow: The options of ``GMFlow``.
        size: The input's height and width, on which a kernel's shape depends.
        loss_flow: The loss on the flow, which trains the prompt of the flow stream.
        **kwargs: For ``ClipSegmentor``. The backbone gives strides 8, 16 and 32.
    """

    fixed_size = True

    def __init__(
        self,
        flow: dict | None = None,
        size: Sequence[int] = (352, 352),
        loss_flow: dict | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**dict(clip=dict(length=2, target=0)) | kwargs)
        self.flow = GMFlow(**flow or {})
        self.prompting = Prompting()
        self.matches = MatchEncoder(size[0] * size[1] // STRIDE**2)
        widths = self.backbone.out_channels[1:], self.decode_head.in_channels[1:3]
        self.reductions = nn.ModuleList(map(reduction, *widths))
        self.loss_flow = MODELS.build(loss_flow or dict(type="WarpingLoss"))

    def frame_stages(self) -> list[nn.Module]:
        return [self.backbone]

    def encode_frames(self, x: Tensor) -> Features:
        """Three levels for the head, and the flow stream's prompted features."""
        fine, middle, coarse = self.backbone(x)
        plain = self.flow.encoder(x.contiguous(memory_format=torch.channels_last))
        reduced = self.reductions[0](middle), self.reductions[1](coarse)
        return fine, *reduced, self.prompting(plain, fine)

    def mix_frames(self, features: Features) -> Features:
        return self._head_inputs(features)[0]

    def _head_inputs(self, features: Features) -> tuple[Features, Tensor]:
        *levels, prompted = features
        matched = self.flow(prompted[::2], prompted[1::2])
        return (*(level[::2] for level in levels), self.matches(matched)), matched

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict:
        levels, matched = self._head_inputs(self.encode_frames(inputs))
        losses = self.decode_head.loss(levels, data_samples[::2], self.train_cfg)
        frames = torch.cat([inputs[::2], inputs[1::2]])
        flow = self.loss_flow(self.flow.flows(matched), frames)
        return add_prefix(losses, "decode") | dict(loss_flow=flow)

    def from_stage_one(self, weights: Weights) -> Weights:
        """Of an image model, such as SLT-Net's, only the encoder is taken."""
        if any(key.startswith("flow.") for key in weights):
            return weights
        self.flow.load_file()
        own = self.state_dict()
        start = {key: own[key] for key in own if not key.startswith("backbone.")}
        return start | {k: v for k, v in weights.items() if k.startswith("backbone.")}
