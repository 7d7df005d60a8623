"""Long-term EMIP: the last five frames' motion, remembered, prompts the decoder."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.models.key_table import Weights
from mmvcod.models.layers.attention import attend
from mmvcod.models.layers.common import BATCH_NORM, conv_norm_relu
from mmvcod.models.layers.time import unfold_time
from mmvcod.models.methods.emip.gmflow import STRIDE, WIDTH
from mmvcod.models.methods.emip.model import reduction
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor
from mmvcod.models.segmentors.contract import Features


class MotionMemory(nn.Module):
    """A space-time memory (Oh et al., ICCV 2019) of appearance plus motion."""

    def __init__(self) -> None:
        super().__init__()
        self.fuse = nn.Sequential(
            conv_norm_relu(WIDTH, 4 * WIDTH, 3, BATCH_NORM),
            nn.Conv2d(4 * WIDTH, WIDTH, 3, padding=1),
        )
        self.key, self.value, self.query, self.own_value = (
            nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(4)
        )
        self.reduce = reduction(2 * WIDTH, WIDTH)

    def forward(self, entries: Tensor, frames: Tensor, is_real: Tensor) -> Tensor:
        """Each frame reads the latest entries; the last frame's end with the last.

        Args:
            entries: ``(B*E, C, H, W)``, earliest first.
            frames: ``(B*P, C, H, W)``. Each reads ``E - P + 1`` entries.
            is_real: ``(B, E)``; the others lie before the video's start.
        """
        fused = self.fuse(entries)
        keys, values, queries = (
            x.flatten(2).mT.unflatten(0, (len(is_real), -1))  # (B, E or P, HW, C)
            for x in (self.key(fused), self.value(fused), self.query(frames))
        )
        span = keys.shape[1] - queries.shape[1] + 1
        read = []
        for first, query in enumerate(queries.unbind(1)):
            newest = first + span - 1
            # As in the authors' training, only the newest entry takes a gradient.
            key, value = (
                torch.cat([x[:, first:newest].detach(), x[:, newest, None]], 1)
                for x in (keys, values)
            )
            usable = F.pad(is_real[:, first:newest], (0, 1), value=True)
            mask = (
                usable.repeat_interleave(query.shape[1], 1)[:, None, None].float().log()
            )
            query, key, value = (x.flatten(1, -2)[:, None] for x in (query, key, value))
            read.append(attend(query, key, value, mask))
        found = torch.cat(read, 1).flatten(0, 1).mT.unflatten(2, frames.shape[2:])
        return self.reduce(torch.cat([found, self.own_value(frames)], 1))


@MODELS.register_module()
class EMIPLong(ClipSegmentor):
    """EMIP with a memory, which the context at each clip's start fills.

    A video's first frame has no past, and gets the short-term model's map. It is
    known by its context, which then repeats it.

    Args:
        **kwargs: For ``ClipSegmentor``. The backbone is a ``FrozenModel`` of ``EMIP``,
            and the clip's leading context is the memory's length.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if self.clip.positions.start < 1 or len(self.clip.positions) < 2:
            raise InputError(
                "Long-term EMIP needs a clip with context at its start, and at least "
                "two more frames."
            )
        self.memory = MotionMemory()

    def frame_stages(self) -> list[nn.Module]:
        return self.backbone.model.frame_stages()

    def encode_frames(self, x: Tensor) -> Features:
        """The short-term model's features, and pixels that tell repeats apart."""
        return *self.backbone(x), x[:, :, ::STRIDE, ::STRIDE]

    def mix_frames(self, features: Features) -> Features:
        short_term = self.backbone.model
        *levels, prompted, _ = (unfold_time(x, self.clip.length) for x in features)
        start, stop = self.clip.positions.start, self.clip.positions.stop
        motion = [  # a pair at a time, since each one's kernels are large
            short_term.matches(short_term.flow(prompted[:, at], prompted[:, at + 1]))
            for at in range(stop - 1)
        ]
        entries = levels[0][:, : stop - 1] + torch.stack(motion, 1)
        fine, middle, coarse = (level[:, start:stop].flatten(0, 1) for level in levels)
        is_real = self._has_begun(features)[:, 1:stop]
        return fine, middle, coarse, self.memory(entries.flatten(0, 1), fine, is_real)

    def decode_clip(self, features: Features, input_size: Sequence[int]) -> Tensor:
        start = self.clip.positions.start
        logits = super().decode_clip(features, input_size)
        logits = unfold_time(logits, len(self.clip.positions))
        pairs = tuple(
            unfold_time(x, self.clip.length)[:, start : start + 2].flatten(0, 1)
            for x in features[:-1]
        )
        alone = self.backbone.model.decode_clip(pairs, input_size)
        has_past = self._has_begun(features)[:, start, None, None, None]
        first = torch.where(has_past, logits[:, 0], alone)
        return torch.cat([first[:, None], logits[:, 1:]], 1).flatten(0, 1)

    def _has_begun(self, features: Features) -> Tensor:
        """``(B, T)``: whether a frame comes after the repeats at its clip's start."""
        pixels = unfold_time(features[-1].flatten(1), self.clip.length)
        return (pixels != pixels[:, :1]).any(2).cumsum(1) > 0

    def from_stage_one(self, weights: Weights) -> Weights:
        """A short-term model guides this one, and its head is this head's start."""
        if any(key.startswith("memory.") for key in weights):
            return weights
        start = self.memory.state_dict(prefix="memory.")
        start |= {k: v for k, v in weights.items() if k.startswith("decode_head.")}
        return start | {f"backbone.model.{k}": v for k, v in weights.items()}
