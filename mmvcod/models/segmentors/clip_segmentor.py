"""The segmentor of mmvcod's own configs."""

from typing import Any

from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.utils import SampleList
from torch import Tensor

from mmvcod.datasets.clips import ClipLayout
from mmvcod.errors import InputError
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import ClipModel, Features, frames_mixed_by
from mmvcod.models.segmentors.loose_frames import are_loose, predict_as_video


@MODELS.register_module()
class ClipSegmentor(EncoderDecoder, ClipModel):
    """mmseg's ``EncoderDecoder``, run through ``encode_frames`` and ``decode_clip``.

    Args:
        clip: ``length``, ``stride`` and ``target``; see ``ClipLayout``. The length
            defaults to the ``num_frames`` of the model's temporal modules.
        **kwargs: For ``EncoderDecoder``.
    """

    def __init__(self, clip: dict | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        mixed = frames_mixed_by(self)
        self.clip = ClipLayout(**{"length": mixed, **(clip or {})})
        if mixed not in (1, self.clip.length):
            raise InputError(
                f"model.clip.length is {self.clip.length}, but a module has "
                f"num_frames={mixed}. Set both to the same number."
            )

    def extract_feat(self, inputs: Tensor) -> Features:
        return self.mix_frames(self.encode_frames(inputs))

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return self.decode_clip(self.encode_frames(inputs), inputs.shape[2:])

    def loss(self, inputs: Tensor, data_samples: SampleList) -> dict:
        return super().loss(inputs, self.clip.predicted(data_samples))

    def predict(
        self, inputs: Tensor, data_samples: SampleList | None = None
    ) -> SampleList:
        if self.clip.length > 1 and are_loose(data_samples):
            return predict_as_video(as_clip_model(self), inputs, data_samples)
        return super().predict(
            inputs, data_samples and self.clip.predicted(data_samples)
        )

    def _forward(
        self, inputs: Tensor, data_samples: SampleList | None = None
    ) -> Tensor:
        if len(inputs) == 1 and self.clip.length > 1:  # as mmseg's get_flops sends it
            return super()._forward(inputs.repeat(self.clip.length, 1, 1, 1))[:1]
        return super()._forward(inputs, data_samples)
