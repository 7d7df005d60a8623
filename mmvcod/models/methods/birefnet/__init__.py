"""BiRefNet (Zheng et al., CAAI AIR 2024)."""

from mmvcod.models.methods.birefnet.backbone import BiRefNetBackbone
from mmvcod.models.methods.birefnet.head import BiRefNetHead
from mmvcod.models.methods.birefnet.loss import BiRefNetLoss

__all__ = ["BiRefNetBackbone", "BiRefNetHead", "BiRefNetLoss"]
