"""The loss on BGNet's edge."""

from mmseg.registry import MODELS
from torch import Tensor

from mmvcod.models.losses.structure import PerFrameLoss


@MODELS.register_module()
class EdgeDiceLoss(PerFrameLoss):
    """The Dice loss with squares in its denominator, on probabilities, not logits."""

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_edge") -> None:
        super().__init__(loss_weight, loss_name)

    def per_frame(self, probability: Tensor, mask: Tensor, counts: Tensor) -> Tensor:
        shared = (probability * mask * counts).sum((1, 2))
        total = ((probability**2 + mask) * counts).sum((1, 2))
        return 1 - (2 * shared + 1) / (total + 1)
