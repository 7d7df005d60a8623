"""SLT-Net (Cheng et al., CVPR 2022), short-term and long-term."""

from mmvcod.models.methods.slt_net.long_term import SLTNetLong
from mmvcod.models.methods.slt_net.model import SLTNet, SLTNetHead

__all__ = ["SLTNet", "SLTNetHead", "SLTNetLong"]
