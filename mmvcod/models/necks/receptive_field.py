"""A receptive field block on each level of a pyramid."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from mmvcod.models.layers.per_level import PerLevel
from mmvcod.models.layers.receptive_field import ReceptiveFieldBlock


@MODELS.register_module()
class ReceptiveFieldNeck(BaseModule):
    """Bring every level to one width, as SINet-V2 and SLT-Net do.

    Args:
        in_channels: Channels of each level.
        channels: Channels of every output level.
    """

    def __init__(self, in_channels: Sequence[int], channels: int = 32) -> None:
        super().__init__()
        self.blocks = PerLevel(
            lambda width: ReceptiveFieldBlock(width, channels),
            in_channels,
            range(len(in_channels)),
        )

    def forward(self, pyramid: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self.blocks(pyramid)
