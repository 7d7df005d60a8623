"""CamoFormer (Yin et al., TPAMI 2024)."""

from mmvcod.models.methods.camoformer.model import CamoFormerHead

__all__ = ["CamoFormerHead"]
