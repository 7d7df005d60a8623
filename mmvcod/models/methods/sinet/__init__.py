"""SINet (Fan et al., CVPR 2020)."""

from mmvcod.models.methods.sinet.model import SINetHead

__all__ = ["SINetHead"]
