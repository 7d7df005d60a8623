"""Any mmseg segmentor behind the contract of ``ClipModel``."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models import EncoderDecoder
from torch import Tensor, nn

from mmvcod.datasets.clips import ClipLayout
from mmvcod.errors import InputError
from mmvcod.models.layers.common import bilinear
from mmvcod.models.segmentors.contract import (
    ClipModel,
    Features,
    frame_metas,
    frames_mixed_by,
)


class SegmentorAdapter(ClipModel):
    """Splits a plain ``EncoderDecoder`` before its first module with ``num_frames``.

    Other segmentors, and sliding windows, run whole on each clip.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.clip = getattr(model, "clip", ClipLayout(frames_mixed_by(model)))
        self.data_preprocessor = model.data_preprocessor
        self.postprocess_result = model.postprocess_result
        self._runs_whole = type(model) is not EncoderDecoder or _slides(model)

    @property
    def segmentor(self) -> Any:
        return self.model

    def frame_stages(self) -> list[nn.Module]:
        return [] if self._runs_whole else super().frame_stages()

    def decode_clip(self, features: Features, input_size: Sequence[int]) -> Tensor:
        if not self._runs_whole:
            return super().decode_clip(features, input_size)
        (frames,) = features
        if _slides(self.model):
            return self._slide(frames)
        return self.model.inference(frames, frame_metas(len(frames), input_size))

    def _slide(self, frames: Tensor) -> Tensor:
        """mmseg's ``slide_inference``, which a check on values keeps from ONNX."""
        cfg, (height, width) = self.model.test_cfg, frames.shape[2:]
        spans = map(_windows, (height, width), cfg["crop_size"], cfg["stride"])
        total: Any = 0
        count = torch.zeros(height, width)
        for rows, columns in product(*spans):
            crop = frames[:, :, rows, columns]
            metas = frame_metas(len(crop), crop.shape[2:])
            logits = bilinear(self.model.encode_decode(crop, metas), crop.shape[2:])
            margins = (
                columns.start,
                width - columns.stop,
                rows.start,
                height - rows.stop,
            )
            total = total + F.pad(logits, margins)
            count = count + F.pad(torch.ones(crop.shape[2:]), margins)
        return total / count.to(total.device)


def _windows(side: int, crop: int, stride: int) -> list[slice]:
    """The last window moves back to end on the last pixel."""
    if stride > crop:
        raise InputError(
            "test_cfg.stride is larger than its crop_size, and skips pixels"
        )
    last = max(side - crop, 0)
    return [slice(at, min(at + crop, side)) for at in (*range(0, last, stride), last)]


def as_clip_model(model: nn.Module) -> ClipModel:
    """The model itself if it keeps the contract, or else an adapter around it."""
    if isinstance(model, ClipModel) and not _slides(model):
        return model
    return SegmentorAdapter(model)


def _slides(model: nn.Module) -> bool:
    return (getattr(model, "test_cfg", None) or {}).get("mode") == "slide"
