"""FAPNet (Zhou et al., TIP 2022)."""

from mmvcod.models.methods.fapnet.model import FAPNetHead

__all__ = ["FAPNetHead"]
