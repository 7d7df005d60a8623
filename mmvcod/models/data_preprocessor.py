"""Folding a batch of clips into mmseg's batch of frames."""

from typing import Any

import torch
from mmseg.models import SegDataPreProcessor
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor


@MODELS.register_module()
class ClipDataPreProcessor(SegDataPreProcessor):
    """Lay clips out as ``(B*T, C, H, W)``, clip by clip, with one sample a frame.

    Takes ``SegDataPreProcessor``'s arguments, and batches of single images too.
    A video model predicts such a batch as consecutive frames of one video.
    """

    def __init__(self, **kwargs: Any) -> None:
        if kwargs.get("size") is None:
            kwargs.setdefault("size_divisor", 1)  # mmseg insists on one of the two
        super().__init__(**kwargs)

    def forward(self, data: dict, training: bool = False) -> dict[str, Any]:
        data = self.cast_data(data)
        inputs, samples = data["inputs"], data.get("data_samples")
        if inputs[0].ndim == 4:
            inputs = [frame for clip in inputs for frame in clip]
            if samples is not None:  # collation made them [T][B]
                samples = [one for clip in zip(*samples, strict=True) for one in clip]
        elif not training:
            for sample in samples or ():
                sample.set_metainfo(dict(loose_frame=True))
        for sample in samples or ():
            if training and "gt_sem_seg" in sample:
                sample.gt_sem_seg.data = sample.gt_sem_seg.data.long()
        if not self._stacks_views(inputs[0]):
            return super().forward(dict(inputs=inputs, data_samples=samples), training)
        first, *others = zip(*(frame.split(3) for frame in inputs), strict=True)
        batch = super().forward(
            dict(inputs=list(first), data_samples=samples), training
        )
        views = [batch["inputs"]]
        for view in others:  # with blank samples, or the masks would be padded again
            more = dict(inputs=list(view), data_samples=[SegDataSample() for _ in view])
            views.append(super().forward(more, training)["inputs"])
        return batch | dict(inputs=torch.cat(views, 1))

    def _stacks_views(self, frame: Tensor) -> bool:
        """``ResizeViews`` makes channels of a frame's views; each is a colour frame."""
        three_means = len(getattr(self, "mean", ())) == 3
        return three_means and len(frame) > 3 and len(frame) % 3 == 0


def accept_clips(model_config: dict) -> None:
    """Put ``ClipDataPreProcessor`` in the place of mmseg's, which cannot take clips."""
    preprocessor = model_config.get("data_preprocessor") or {}
    if preprocessor.get("type") == "SegDataPreProcessor":
        preprocessor["type"] = "ClipDataPreProcessor"
