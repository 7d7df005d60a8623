"""A frozen encoder, a small head for appearance, and a cue from motion."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.segmentors.clip_segmentor import ClipSegmentor
from mmvcod.models.segmentors.contract import Features


@MODELS.register_module()
class AppearanceHead(BinaryHead):
    """A linear classifier on standardised patch features.

    Args:
        channels: Those of its one input level.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(self, channels: int, **kwargs: Any) -> None:
        prior = dict(type="Normal", std=1e-3, bias_prob=0.08, layer="Conv2d")
        kwargs.setdefault("init_cfg", prior)
        super().__init__([channels], channels, **kwargs)
        self.norm = nn.BatchNorm2d(channels, affine=False, momentum=0.03)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        (features,) = self._transform_inputs(inputs)
        return self.cls_seg(self.norm(features.float())).float()


@MODELS.register_module()
class CueSegmentor(ClipSegmentor):
    """Adds motion to what its backbone, necks and head make of appearance.

    Only the appearance has weights, so it trains on images or on clips of any length.

    Args:
        motion: The config of a module like ``ResidualMotion``.
        fusion: The config of a module like ``CueFusion``.
        descriptor_channels: How many of the backbone's last channels tell which
            patches look alike.
        **kwargs: For ``ClipSegmentor``.
    """

    backbone: nn.Module
    neck: nn.Module
    decode_head: nn.Module

    trains_on_frames = True
    onnx_obstacle = "its motion cue runs OpenCV's optical flow"

    def __init__(
        self, motion: dict, fusion: dict, descriptor_channels: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.motion, self.fusion = MODELS.build(motion), MODELS.build(fusion)
        self.descriptor_channels = descriptor_channels

    def extract_feat(self, inputs: Tensor) -> Features:
        features = self.backbone(inputs)
        return self.neck(features) if self.with_neck else features

    def encode_frames(self, x: Tensor) -> Features:
        colours = x * self.data_preprocessor.std + self.data_preprocessor.mean
        grey = colours.mean(dim=1).round().clamp(0, 255).byte()
        return (*self.backbone(x), grey)

    def decode_clip(self, features: Features, input_size: Sequence[int]) -> Tensor:
        *levels, grey = features
        mixed = self.neck(tuple(levels)) if self.with_neck else levels
        appearance = self.decode_head(mixed)[:, 0]
        descriptors = levels[-1][:, -self.descriptor_channels :].float()
        clips = (
            part.split(self.clip.length) for part in (descriptors, appearance, grey)
        )
        with torch.autocast(grey.device.type, enabled=False):
            return torch.cat([self._fuse(*clip) for clip in zip(*clips, strict=True)])

    def _fuse(self, descriptors: Tensor, appearance: Tensor, grey: Tensor) -> Tensor:
        # Repeats fill up a short clip, and would pass for an animal that stands still.
        is_new = (grey[1:] != grey[:-1]).flatten(1).any(dim=1)
        is_new = torch.cat([is_new.new_ones(1), is_new])
        motion = self.motion(grey[is_new], appearance.shape[1:])
        logits = self.fusion(descriptors[is_new], appearance[is_new], motion)
        return logits[is_new.cumsum(0) - 1]
