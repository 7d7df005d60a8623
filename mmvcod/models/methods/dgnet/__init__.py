"""DGNet and DGNet-S (Ji et al., Machine Intelligence Research 2023)."""

from mmvcod.models.methods.dgnet.backbone import DGNetBackbone
from mmvcod.models.methods.dgnet.loss import GradientLoss
from mmvcod.models.methods.dgnet.model import DGNetHead

__all__ = ["DGNetBackbone", "DGNetHead", "GradientLoss"]
