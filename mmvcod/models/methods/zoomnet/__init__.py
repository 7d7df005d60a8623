"""ZoomNet (Pang et al., CVPR 2022)."""

from mmvcod.models.methods.zoomnet.model import ZoomNetBackbone, ZoomNetHead

__all__ = ["ZoomNetBackbone", "ZoomNetHead"]
