"""The default detector, which needs no training by its user. See docs/detector.md."""

from mmvcod.datasets.transforms import patch_resize, random_view  # noqa: F401
from mmvcod.models.methods.default.encoder import FrozenEncoder
from mmvcod.models.methods.default.fusion import CueFusion
from mmvcod.models.methods.default.model import AppearanceHead, CueSegmentor
from mmvcod.models.methods.default.motion import ResidualMotion

__all__ = [
    "AppearanceHead",
    "CueFusion",
    "CueSegmentor",
    "FrozenEncoder",
    "ResidualMotion",
]
