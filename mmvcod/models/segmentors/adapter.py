"""Any mmseg segmentor behind the contract of ``ClipModel``."""

from collections.abc import Sequence
from typing import Any

from mmseg.models import EncoderDecoder
from torch import Tensor, nn

from mmvcod.datasets.clips import ClipLayout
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
        return self.model.inference(frames, frame_metas(len(frames), input_size))


def as_clip_model(model: nn.Module) -> ClipModel:
    """The model itself if it keeps the contract, or else an adapter around it."""
    if isinstance(model, ClipModel) and not _slides(model):
        return model
    return SegmentorAdapter(model)


def _slides(model: nn.Module) -> bool:
    return (getattr(model, "test_cfg", None) or {}).get("mode") == "slide"
