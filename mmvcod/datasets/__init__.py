"""The clip dataset and its transforms. Importing registers them with mmseg."""

from mmvcod.errors import require_framework

require_framework()

from mmvcod.datasets.clip_dataset import ClipDataset  # noqa: E402
from mmvcod.datasets.loading import LoadFrame, LoadMask  # noqa: E402

__all__ = ["ClipDataset", "LoadFrame", "LoadMask"]
