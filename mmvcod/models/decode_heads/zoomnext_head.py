"""ZoomNeXt's top-down decoder (Pang et al., TPAMI 2024)."""

from collections.abc import Sequence
from typing import Any

from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.decode_heads.binary_head import BinaryHead
from mmvcod.models.layers.common import BATCH_NORM, bilinear, conv_norm_relu
from mmvcod.models.layers.group_mixing import GroupMixing

BCE_AND_UNCERTAINTY = (
    dict(type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True),
    dict(type="UncertaintyLoss"),
)


@MODELS.register_module()
class ZoomNeXtHead(BinaryHead):
    """Decode a pyramid to one logit a pixel, at 4 times the finest level's size.

    Args:
        in_channels: Channels of each level, finest first.
        channels: The decoder's width. Levels of another width are projected.
        num_groups: Channel groups in each mixing unit.
        num_frames: Frames in a clip. With 1 the decoder has no temporal part.
        norm_cfg: The norm of every convolution.
        loss_decode: Losses on the logits.
        **kwargs: For ``BinaryHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (64, 64, 64, 64),
        channels: int = 64,
        num_groups: int = 6,
        num_frames: int = 1,
        norm_cfg: dict = BATCH_NORM,
        loss_decode: dict | Sequence[dict] = BCE_AND_UNCERTAINTY,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            in_channels,
            channels // 2,
            norm_cfg=norm_cfg,
            loss_decode=loss_decode,
            **kwargs,
        )
        self.laterals = nn.ModuleList(
            nn.Identity()
            if width == channels
            else conv_norm_relu(width, channels, 1, norm_cfg)
            for width in in_channels
        )
        self.stages = nn.ModuleList(
            GroupMixing(channels, num_groups, num_frames, norm_cfg) for _ in in_channels
        )
        self.refine = nn.ModuleList(
            conv_norm_relu(channels, width, 3, norm_cfg)
            for width in (channels, channels // 2)
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        levels = self._transform_inputs(inputs)
        x = self.stages[-1](self.laterals[-1](levels[-1]))
        for index in reversed(range(len(levels) - 1)):
            level = self.laterals[index](levels[index])
            x = self.stages[index](level + bilinear(x, level.shape[2:]))
        for conv in self.refine:
            x = conv(bilinear(x, (2 * x.shape[2], 2 * x.shape[3])))
        return self.cls_seg(x).float()
