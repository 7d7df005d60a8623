"""Reading configs, and finding the shipped ones."""

from mmvcod.zoo.configs import load_config, shipped_configs

__all__ = ["load_config", "shipped_configs"]
