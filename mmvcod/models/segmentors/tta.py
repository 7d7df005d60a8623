"""Test-time augmentation for any model, on clips and with one logit or two."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.media.limits import check_frame_size
from mmvcod.models.layers.common import bilinear
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import ClipModel, Features

DEFAULT_SCALES = (0.75, 1.0, 1.25)
_FLIPPED_AXES = {None: [], "horizontal": [3], "vertical": [2]}
_STRIDE = 32  # of an encoder's coarsest level
_SMALLEST = 96  # PVTv2 needs 32 pixels, and MultiScaleBackbone gives it a third


class AugmentedModel(ClipModel):
    """Average a model's probabilities over flipped and rescaled views of its input.

    All frames of a clip get the same view. mmseg's ``SegTTAModel`` cannot promise
    that, and it applies the sigmoid twice to a model with one logit.

    Args:
        model: Any segmentor.
        scales: Factors on the input's size. A scaled side is a multiple of 32, and
            at least 96. The default is 0.75, 1 and 1.25, or only 1 where one of the
            model's modules has ``fixed_size = True``.
        flips: ``horizontal``, ``vertical``, both or none. Each adds a view at
            every scale.
    """

    def __init__(
        self,
        model: nn.Module,
        scales: Sequence[float] | None = None,
        flips: Sequence[str] = ("horizontal",),
    ) -> None:
        super().__init__()
        self.inner = as_clip_model(model)
        self.clip = self.inner.clip
        self.data_preprocessor = self.inner.data_preprocessor
        self.postprocess_result = self.inner.postprocess_result
        self.views = list(product(_checked_scales(model, scales), _flip_axes(flips)))

    @property
    def segmentor(self) -> Any:
        return self.inner.segmentor

    def encode_frames(self, x: Tensor) -> Features:
        views = (
            bilinear(x, _scaled(x.shape[2:], scale)).flip(axes)
            for scale, axes in self.views
        )
        return tuple(each for view in views for each in self.inner.encode_frames(view))

    def decode_clip(self, features: Features, input_size: Sequence[int]) -> Tensor:
        count = len(features) // len(self.views)  # tensors of one view
        logits = []
        for index, (scale, axes) in enumerate(self.views):
            own = features[index * count : (index + 1) * count]
            view = self.inner.decode_clip(own, _scaled(input_size, scale))
            logits.append(bilinear(view.float().flip(axes), tuple(input_size)))
        return _logits_of_mean_probability(torch.stack(logits))

    def test_step(self, data: dict) -> list:
        batch = self.data_preprocessor(data, False)
        frames, samples = batch["inputs"], batch["data_samples"]
        logits = self.decode_clip(self.encode_frames(frames), frames.shape[2:])
        return self.postprocess_result(logits, self.clip.predicted(samples))


def with_tta(model: nn.Module, tta: bool | dict) -> Any:
    """The model as it is, or augmented; a dict holds ``AugmentedModel``'s options."""
    if not tta:
        return model
    return AugmentedModel(model, **({} if tta is True else tta)).eval()


def _checked_scales(model: nn.Module, scales: Any) -> Sequence[float]:
    fixed = any(getattr(part, "fixed_size", False) for part in model.modules())
    if scales is None:
        return (1,) if fixed else DEFAULT_SCALES
    scales = scales if isinstance(scales, list | tuple) else [scales]
    if not scales or not all(isinstance(s, int | float) and s > 0 for s in scales):
        raise InputError(f"TTA scales must be positive numbers, not {scales}")
    if fixed and set(scales) != {1}:
        raise InputError("This model takes one input size, so its TTA scale must be 1")
    return scales


def _flip_axes(flips: Sequence[str]) -> list[list[int]]:
    names = [flips] if isinstance(flips, str) else list(flips)
    if not set(names) <= {"horizontal", "vertical"}:
        raise InputError(f"TTA flips are horizontal or vertical, not {names}")
    return [_FLIPPED_AXES[name] for name in (None, *names)]


def _scaled(size: Sequence[int], scale: float) -> tuple[int, ...]:
    if scale == 1:
        return tuple(size)
    height, width = (
        max(round(side * scale / _STRIDE) * _STRIDE, _SMALLEST) for side in size
    )
    check_frame_size(width, height, f"The input at TTA scale {scale}")
    return height, width


def _logits_of_mean_probability(logits: Tensor) -> Tensor:
    """``(views, N, C, H, W)`` to ``(N, C, H, W)``, in logs so that none is infinite."""
    if logits.shape[2] > 1:
        return logits.log_softmax(2).logsumexp(0)
    return F.logsigmoid(logits).logsumexp(0) - F.logsigmoid(-logits).logsumexp(0)
