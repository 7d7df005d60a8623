"""C2FNet-V2 (Chen et al., TCSVT 2022)."""

from mmvcod.models.methods.c2fnet_v2.model import C2FNetV2Head

__all__ = ["C2FNetV2Head"]
