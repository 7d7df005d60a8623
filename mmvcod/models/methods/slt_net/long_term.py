"""Long-term SLT-Net: a second network corrects the short-term maps of a clip."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.key_table import Weights
from mmvcod.models.layers.common import bilinear
from mmvcod.models.layers.time import unfold_time
from mmvcod.models.layers.views import view_of
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor
from mmvcod.models.segmentors.contract import Features
from mmvcod.models.segmentors.frozen import FrozenModel

_DILATIONS = (1, 3, 5, 7)  # one for each head
_TAPS = 7  # a side of the window


class WindowAttention(nn.Module):
    """Each pixel attends to a dilated window in every frame (Ji et al., MICCAI 2021).

    As in the authors' CUDA kernel, taps outside the map score 0, and values are
    summed by their scores before the softmax, which only feeds a gate.
    """

    def __init__(self, channels: int, size: Sequence[int]) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (
            nn.Conv2d(channels, channels, 1, bias=False) for _ in range(4)
        )
        self.norm = nn.LayerNorm([channels // len(_DILATIONS), *size])

    def forward(self, x: Tensor, frames: int) -> Tensor:
        """Take and give ``(B*T, C, H, W)``, in clips of ``frames``."""
        heads = (
            conv(x).chunk(len(_DILATIONS), 1)
            for conv in (self.query, self.key, self.value)
        )
        messages, peaks = [], []
        for dilation, query, key, value in zip(_DILATIONS, *heads, strict=True):
            query = unfold_time(self.norm(query), frames).flatten(3)
            query = query.permute(0, 3, 1, 2)  # (B, HW, T, C)
            keys, values = (_windows(each, frames, dilation) for each in (key, value))
            scores = query @ keys.mT * query.shape[3] ** -0.5  # (B, HW, T, T*taps)
            messages.append(scores @ values)
            peaks.append(scores.softmax(3).amax(3, keepdim=True))
        message, gate = (
            each.permute(0, 2, 3, 1).flatten(0, 1).unflatten(2, x.shape[2:])
            for each in (torch.cat(messages, 3), torch.stack(peaks).amax(0))
        )
        return self.out(message) * gate


def _windows(x: Tensor, frames: int, dilation: int) -> Tensor:
    """``(B*T, C, H, W)`` to each pixel's taps in all frames, ``(B, HW, T*taps, C)``."""
    taps = F.unfold(x, _TAPS, dilation, padding=dilation * (_TAPS // 2))
    taps = unfold_time(taps.unflatten(1, (x.shape[1], -1)), frames)
    return taps.permute(0, 4, 1, 3, 2).flatten(2, 3)


@MODELS.register_module()
class SLTNetLong(ClipSegmentor):
    """Read each frame together with its short-term map, and attend across the clip.

    The input holds two views (``ResizeViews``). The clip's last two frames are
    context, which the short-term model needs.

    Args:
        short_term: The short-term model's config. It stays frozen.
        short_term_size: The height and width of the first view, which it takes.
        size: Those of the second view. A norm's weights depend on them.
        channels: The width of the neck's levels.
        **kwargs: For ``ClipSegmentor``.
    """

    fixed_size = True

    def __init__(
        self,
        short_term: dict,
        short_term_size: Sequence[int] = (352, 352),
        size: Sequence[int] = (256, 448),
        channels: int = 32,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if self.clip.positions != range(self.clip.length - 2):
            raise InputError("Long-term SLT-Net needs model.clip.context=(0, 2)")
        self.short_term = FrozenModel(short_term)
        self.short_term_size, self.size = tuple(short_term_size), tuple(size)
        self.stem = nn.Conv2d(4, 3, 1)
        self.attention = nn.ModuleList(
            WindowAttention(channels, [side // 16 for side in size]) for _ in range(2)
        )

    def frame_stages(self) -> list[nn.Module]:
        return self.short_term.model.frame_stages()

    def encode_frames(self, x: Tensor) -> Features:
        mean, std = (
            x.new_tensor(values).view(3, 1, 1)
            for values in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        )
        pixels = view_of(x, 1, self.size) * std + mean  # this network takes 0..1
        return pixels, *self.short_term(view_of(x, 0, self.short_term_size))

    def mix_frames(self, features: Features) -> Features:
        pixels, *levels = features
        rows = self.clip.predicted(list(range(len(pixels))))
        triples = [row + step for row in rows for step in range(3)]
        logits = self.short_term.model.decode_head([x[triples] for x in levels])
        maps = bilinear(logits.float(), self.size).sigmoid()
        maps = maps - maps.amin((2, 3), keepdim=True)
        maps = maps / (maps.amax((2, 3), keepdim=True) + 1e-8)
        return self.refine(torch.cat([pixels[rows], maps], 1))

    def refine(self, x: Tensor) -> Features:
        """The head's input from RGB and short-term maps, ``(B*P, 4, H, W)``."""
        fine, middle, coarse = self.neck(self.backbone(self.stem(x)))
        mixed = middle
        for block in self.attention:
            mixed = mixed + block(mixed, len(self.clip.positions))
        return fine, middle + mixed, coarse

    def from_stage_one(self, weights: Weights) -> Weights:
        """A short-term model guides this one, and gives it the parts they share."""
        if "stem.weight" in weights:
            return weights
        own = self.state_dict()
        start = {
            key: weights.get(key, own[key])
            for key in own
            if not key.startswith("short_term.")
        }
        return start | {f"short_term.model.{k}": v for k, v in weights.items()}
