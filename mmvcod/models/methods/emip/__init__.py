"""EMIP (Zhang et al., arXiv:2403.01968), short-term and long-term."""

from mmvcod.models.methods.emip.long_term import EMIPLong
from mmvcod.models.methods.emip.model import EMIP, EMIPHead
from mmvcod.models.methods.emip.warping import WarpingLoss

__all__ = ["EMIP", "EMIPHead", "EMIPLong", "WarpingLoss"]
