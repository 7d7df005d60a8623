"""The segmentor of mmvcod's own configs."""

from typing import Any

import torch
import torch.nn.functional as F
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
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
        clip: The options of ``ClipLayout``. The length defaults to the
            ``num_frames`` of the model's temporal modules.
        **kwargs: For ``EncoderDecoder``. Its ``test_cfg`` has two more keys, for
            scores that equal a published script's. With ``resize="probabilities"``
            the sigmoid comes before the resize to the source's size. With
            ``stretch="batch"``, ``test`` stretches each batch to 0..1 as a whole.
    """

    backbone: Any
    neck: Any
    decode_head: Any
    test_cfg: Any

    def __init__(self, clip: dict | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.align_corners: bool = getattr(
            self.decode_head, "source_align_corners", self.align_corners
        )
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

    def postprocess_result(
        self, seg_logits: Tensor, data_samples: SampleList | None = None
    ) -> SampleList:
        options = self.test_cfg or {}
        if data_samples and options.get("resize") == "probabilities":
            results = self._resize_probabilities(seg_logits, data_samples)
        else:
            results = super().postprocess_result(seg_logits, data_samples)
        if options.get("stretch") == "batch":
            extremes = torch.stack([seg_logits.min(), seg_logits.max()])
            extremes = extremes.detach().float().sigmoid()
            for sample in results:  # set_metainfo would copy, which export cannot trace
                sample.set_field(extremes, "stretch_range", field_type="metainfo")
        return results

    def _resize_probabilities(
        self, seg_logits: Tensor, data_samples: SampleList
    ) -> SampleList:
        for logits, sample in zip(seg_logits, data_samples, strict=True):
            unsized = sample.metainfo | dict(ori_shape=logits.shape[1:])
            (small,) = super().postprocess_result(
                logits[None], [SegDataSample(metainfo=unsized)]
            )
            probability = F.interpolate(
                small.seg_logits.data[None],
                sample.ori_shape,
                mode="bilinear",
                align_corners=self.align_corners,
            )[0]
            mask = (probability > self.decode_head.threshold).to(probability)
            sample.seg_logits = PixelData(data=probability)
            sample.pred_sem_seg = PixelData(data=mask)
        return data_samples

    def _forward(
        self, inputs: Tensor, data_samples: SampleList | None = None
    ) -> Tensor:
        if len(inputs) == 1 and self.clip.length > 1:  # as mmseg's get_flops sends it
            return super()._forward(inputs.repeat(self.clip.length, 1, 1, 1))[:1]
        return super()._forward(inputs, data_samples)
