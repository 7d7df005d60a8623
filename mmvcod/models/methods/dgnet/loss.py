"""The loss on DGNet's texture encoder."""

from mmseg.registry import MODELS
from torch import Tensor

from mmvcod.models.losses.structure import PerFrameLoss, masked_mean


@MODELS.register_module()
class GradientLoss(PerFrameLoss):
    """The mean squared error of an output, with no sigmoid, from a map of 0 and 1."""

    def __init__(
        self, loss_weight: float = 1.0, loss_name: str = "loss_gradient"
    ) -> None:
        super().__init__(loss_weight, loss_name)

    def per_frame(self, output: Tensor, mask: Tensor, counts: Tensor) -> Tensor:
        return masked_mean((output - mask) ** 2, counts).flatten()
