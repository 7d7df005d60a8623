"""BGNet (Sun et al., IJCAI 2022)."""

from mmvcod.models.methods.bgnet.loss import EdgeDiceLoss
from mmvcod.models.methods.bgnet.model import BGNetHead

__all__ = ["BGNetHead", "EdgeDiceLoss"]
