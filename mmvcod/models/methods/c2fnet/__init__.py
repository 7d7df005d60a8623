"""C2FNet (Sun et al., IJCAI 2021)."""

from mmvcod.models.methods.c2fnet.model import C2FNetHead

__all__ = ["C2FNetHead"]
