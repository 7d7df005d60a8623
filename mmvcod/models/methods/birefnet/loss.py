"""BiRefNet's loss on each predicted mask."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmvcod.models.losses.terms import labelled_mean, recipe_epoch

_WINDOW, _SIGMA = 11, 1.5  # of SSIM's Gaussian


@MODELS.register_module()
class BiRefNetLoss(nn.Module):
    """Cross-entropy, IoU summed over the batch, and structural dissimilarity.

    In the recipe's last epochs there is no cross-entropy, and the IoU's weight
    halves with each epoch. A run of another length spends the same share on them.

    Args:
        weights: Of the three terms.
        epochs: The recipe's length.
        last_epochs: How many of them are the last.
        loss_name: The name in logs.
    """

    def __init__(
        self,
        weights: tuple[float, float, float] = (30.0, 0.5, 10.0),
        epochs: int = 150,
        last_epochs: int = 20,
        loss_name: str = "loss_mask",
    ) -> None:
        super().__init__()
        self.weights = weights
        self.epochs = epochs
        self.last_epochs = last_epochs
        self.loss_name = loss_name

    def forward(
        self,
        logits: Tensor,
        labels: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = 255,
    ) -> Tensor:
        """Take logits ``(N, 1, H, W)`` and labels ``(N, H, W)``."""
        logits, labels = logits.float(), labels[:, None]
        mask, labelled = (labels == 1).float(), labels != ignore_index
        probability = logits.sigmoid() * labelled
        entropy = F.binary_cross_entropy_with_logits(logits, mask, reduction="none")
        shared = (probability * mask).sum((1, 2, 3))
        union = (probability + mask).sum((1, 2, 3)) - shared
        missed = (union - shared) / union.clamp(min=1e-6)
        unlike = (1 - _ssim(probability, mask)) / 2

        late = max(recipe_epoch(self.epochs) - self.epochs + self.last_epochs, 0)
        for_entropy, for_iou, for_ssim = self.weights
        return (
            (0 if late else for_entropy) * labelled_mean(entropy, labelled)
            + for_iou * 0.5**late * missed.sum()
            + for_ssim * labelled_mean(unlike, labelled)
        )


def _ssim(x: Tensor, y: Tensor) -> Tensor:
    steps = torch.arange(_WINDOW, device=x.device) - _WINDOW // 2
    bell = (-(steps**2) / (2 * _SIGMA**2)).softmax(0).repeat(5, 1, 1, 1)
    moments = torch.cat([x, y, x * x, y * y, x * y], 1)
    with torch.autocast(x.device.type, enabled=False):  # variances need fp32
        for kernel in (bell, bell.mT):
            moments = F.conv2d(moments, kernel, padding="same", groups=5)
    x, y, xx, yy, xy = moments.split(1, 1)
    brightness = (2 * x * y + 0.01**2) / (x * x + y * y + 0.01**2)
    return (
        brightness * (2 * (xy - x * y) + 0.03**2) / (xx - x * x + yy - y * y + 0.03**2)
    )
