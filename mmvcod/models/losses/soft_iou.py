"""An overlap loss for heads with one logit a pixel."""

from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.layers.common import animal_probability


@MODELS.register_module()
class SoftIoULoss(nn.Module):
    """One minus the IoU of probabilities and mask, averaged over labelled frames.

    Cross-entropy weighs a frame by its animal's area; this weighs all frames
    alike, so small animals count. With one logit, mmseg's ``DiceLoss`` would
    target the background.

    Args:
        loss_weight: The weight.
        loss_name: The name in logs.
    """

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_iou") -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.loss_name = loss_name

    def forward(
        self,
        logits: Tensor,
        labels: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = 255,
    ) -> Tensor:
        """Take logits ``(N, 1 or 2, H, W)`` and labels ``(N, H, W)``."""
        labelled = labels != ignore_index
        counts = labelled if weight is None else labelled * weight
        probability, animal = animal_probability(logits), labels == 1
        shared = (probability * animal * counts).sum((1, 2))
        union = ((probability + animal) * counts).sum((1, 2)) - shared
        # One pixel on both sides makes an empty prediction of an empty mask right.
        missed = 1 - (shared + 1) / (union + 1)
        frames = labelled.flatten(1).any(1).sum().clamp(min=1)
        return self.loss_weight * missed.sum() / frames
