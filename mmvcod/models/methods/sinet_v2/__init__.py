"""SINet-V2 (Fan et al., TPAMI 2022)."""

from mmvcod.models.methods.sinet_v2.model import SINetV2Head

__all__ = ["SINetV2Head"]
