"""ZoomNet's uncertainty-aware loss (Pang et al., CVPR 2022)."""

import math

from mmengine.logging import MessageHub
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.layers.common import animal_probability


@MODELS.register_module()
class UncertaintyLoss(nn.Module):
    """``1 - (2p - 1)^2`` over labelled pixels, which pushes p towards 0 or 1.

    Args:
        loss_weight: The final weight.
        ramp: Raise the weight from 0 on a cosine over the run, so that the model
            is not made confident before it is right.
        loss_name: The name in logs.
    """

    def __init__(
        self,
        loss_weight: float = 1.0,
        ramp: bool = True,
        loss_name: str = "loss_uncertainty",
    ) -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.ramp = ramp
        self.loss_name = loss_name

    def current_weight(self) -> float:
        hub = MessageHub.get_current_instance()
        step, steps = hub.get_info("iter"), hub.get_info("max_iters")
        if not self.ramp or step is None or not steps:
            return self.loss_weight
        return self.loss_weight * (1 - math.cos(math.pi * min(step / steps, 1))) / 2

    def forward(
        self,
        logits: Tensor,
        labels: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = 255,
    ) -> Tensor:
        """Take logits ``(N, 1 or 2, H, W)`` and labels ``(N, H, W)``."""
        doubt = 1 - (2 * animal_probability(logits) - 1).square()
        if weight is not None:
            doubt = doubt * weight
        labelled = labels != ignore_index
        mean = (doubt * labelled).sum() / labelled.sum().clamp(min=1)
        return self.current_weight() * mean
