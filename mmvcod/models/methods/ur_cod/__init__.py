"""UR-COD (Kajiura et al., ACM Multimedia Asia 2021)."""

from mmvcod.models.methods.ur_cod.backbone import URCODBackbone
from mmvcod.models.methods.ur_cod.head import URCODHead
from mmvcod.models.methods.ur_cod.model import URCOD

__all__ = ["URCOD", "URCODBackbone", "URCODHead"]
