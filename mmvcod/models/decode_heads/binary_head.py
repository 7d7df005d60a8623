"""What every head with one logit a pixel needs."""

from collections.abc import Sequence
from typing import Any
from warnings import catch_warnings, filterwarnings

import torch
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.utils import resize
from mmseg.registry import MODELS
from mmseg.utils import ConfigType, SampleList
from torch import Tensor, nn

# From mmseg's start, near zero, the first steps turn every weight negative to
# match the mostly empty masks, and no pixel gets past 0.5 for a long time.
_START_AT_THE_PRIOR = dict(
    type="Normal", std=0.2, bias_prob=0.1, override=dict(name="conv_seg")
)


class BinaryHead(BaseDecodeHead):
    """A base for heads that give one foreground logit, and perhaps side outputs.

    A subclass defines ``forward``, which gives the mask's logits. One with side
    outputs also defines ``outputs``.

    Args:
        in_channels: Channels of each level, finest first.
        channels: The input width of ``conv_seg``.
        side_losses: A loss config for each side output, by its name. The key
            ``target`` names the sample's field to compare with, by default the mask.
        resize_to_input: Resize the logits to the input's size and then to the
            source's, as mmseg does. Otherwise they go straight to the source's.
        input_align_corners: ``align_corners`` for the resize to the input's size, in
            training too, where it differs from that of the resize to the source's.
        threshold: The probability above which ``pred_sem_seg`` is 1.
        **kwargs: For ``BaseDecodeHead``.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int,
        side_losses: dict[str, dict] | None = None,
        resize_to_input: bool = True,
        input_align_corners: bool | None = None,
        threshold: float = 0.5,
        **kwargs: Any,
    ) -> None:
        defaults = dict(
            in_index=list(range(len(in_channels))),
            input_transform="multiple_select",
            num_classes=2,
            out_channels=1,
            dropout_ratio=0,
            init_cfg=_START_AT_THE_PRIOR,
            loss_decode=dict(
                type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True
            ),
        )
        super().__init__(
            in_channels, channels, threshold=threshold, **defaults | kwargs
        )
        self.resize_to_input = resize_to_input
        # mmseg's heads resize with this attribute, and its segmentors with their own.
        self.source_align_corners = self.align_corners
        if input_align_corners is not None:
            self.align_corners: bool = input_align_corners
        self.side_targets: dict[str, str] = {}
        self.side_losses = nn.ModuleDict()
        for name, options in (side_losses or {}).items():
            loss = dict(options)
            self.side_targets[name] = loss.pop("target", "gt_sem_seg")
            self.side_losses[name] = MODELS.build(loss)

    def outputs(self, inputs: Sequence[Tensor]) -> dict[str, Tensor]:
        """The logits that training needs: ``mask``, and each side output."""
        return dict(mask=self(inputs))

    def loss(
        self,
        inputs: Sequence[Tensor],
        batch_data_samples: SampleList,
        train_cfg: ConfigType,
    ) -> dict:
        outputs = self.outputs(inputs)
        losses = self.loss_by_feat(outputs["mask"], batch_data_samples)
        for name, loss in self.side_losses.items():
            field = self.side_targets[name]
            target = torch.cat([getattr(one, field).data for one in batch_data_samples])
            logits = self._resized(outputs[name].float(), target.shape[1:])
            losses[f"loss_{name}"] = loss(
                logits, target, ignore_index=self.ignore_index
            )
        return losses

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: SampleList) -> dict:
        size = batch_data_samples[0].gt_sem_seg.shape
        losses = super().loss_by_feat(
            self._resized(seg_logits, size), batch_data_samples
        )
        del losses["acc_seg"]  # an argmax over one channel says nothing
        return losses

    def predict_by_feat(
        self, seg_logits: Tensor, batch_img_metas: list[dict]
    ) -> Tensor:
        if not self.resize_to_input:
            return seg_logits
        with catch_warnings():
            filterwarnings("ignore", "When align_corners")
            return super().predict_by_feat(seg_logits, batch_img_metas)

    def _resized(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        """As mmseg would resize, but without its advice on sizes."""
        return resize(logits, size, None, "bilinear", self.align_corners, warning=False)
