"""The losses that most published detectors train with."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

_BOX = 31  # pixels; the side of the neighbourhood that finds a mask's outline


class PerFrameLoss(nn.Module):
    """A base for losses that score each frame, and average over the labelled ones.

    Args:
        loss_weight: The weight.
        loss_name: The name in logs.
    """

    def __init__(self, loss_weight: float, loss_name: str) -> None:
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
        """Take logits ``(N, 1, H, W)`` and labels ``(N, H, W)``."""
        labelled = labels != ignore_index
        counts = labelled.float() if weight is None else labelled * weight
        losses = self.per_frame(logits[:, 0].float(), (labels == 1).float(), counts)
        frames = labelled.flatten(1).any(1)
        return self.loss_weight * (losses * frames).sum() / frames.sum().clamp(min=1)

    def per_frame(self, logits: Tensor, mask: Tensor, counts: Tensor) -> Tensor:
        """``(N,)`` from three ``(N, H, W)``; ``counts`` is 0 at ignored pixels."""
        raise NotImplementedError


@MODELS.register_module()
class StructureLoss(PerFrameLoss):
    """Cross-entropy plus an IoU loss that stresses the outline (Wei et al., AAAI 2020).

    That paper weights the cross-entropy too. The published detectors reduce it to
    its plain mean first, and so does this.

    Args:
        outline_weight: How much more the outline counts in the IoU; 0 for no more.
    """

    def __init__(
        self,
        loss_weight: float = 1.0,
        loss_name: str = "loss_structure",
        outline_weight: float = 5.0,
    ) -> None:
        super().__init__(loss_weight, loss_name)
        self.outline_weight = outline_weight

    def per_frame(self, logits: Tensor, mask: Tensor, counts: Tensor) -> Tensor:
        entropy = F.binary_cross_entropy_with_logits(logits, mask, reduction="none")
        stress = counts * (1 + self.outline_weight * (_box_mean(mask) - mask).abs())
        probability = logits.sigmoid()
        shared = (probability * mask * stress).sum((1, 2))
        union = ((probability + mask) * stress).sum((1, 2)) - shared
        return masked_mean(entropy, counts).flatten() + 1 - (shared + 1) / (union + 1)


@MODELS.register_module()
class HybridLoss(StructureLoss):
    """``StructureLoss`` plus one minus the E-measure (Fan et al., IJCAI 2018)."""

    def __init__(self, loss_name: str = "loss_hybrid", **kwargs: float) -> None:
        super().__init__(loss_name=loss_name, **kwargs)

    def per_frame(self, logits: Tensor, mask: Tensor, counts: Tensor) -> Tensor:
        found, true = (x - masked_mean(x, counts) for x in (logits.sigmoid(), mask))
        alignment = (2 * found * true + 1e-8) / (found**2 + true**2 + 1e-8)
        e_measure = masked_mean((1 + alignment) ** 2 / 4, counts).flatten()
        return super().per_frame(logits, mask, counts) + 1 - e_measure


def masked_mean(values: Tensor, counts: Tensor) -> Tensor:
    total = counts.sum((1, 2), keepdim=True).clamp(min=1)
    return (values * counts).sum((1, 2), keepdim=True) / total


@torch.no_grad()
def _box_mean(mask: Tensor) -> Tensor:
    rows = F.avg_pool2d(mask, (1, _BOX), 1, (0, _BOX // 2))  # 62 reads a pixel, not 961
    return F.avg_pool2d(rows, (_BOX, 1), 1, (_BOX // 2, 0))
