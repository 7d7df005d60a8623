"""The clip dataset and its transforms. Importing registers them with mmseg."""

from contextlib import redirect_stdout
from io import StringIO

from mmvcod.errors import require_framework

require_framework()
# The OneDL line prints "Could not import OneDL", about a service of its own.
with redirect_stdout(StringIO()):
    import mmseg.datasets
    import mmseg.models  # noqa: F401

from mmvcod.datasets.clip_dataset import ClipDataset  # noqa: E402
from mmvcod.datasets.transforms.loading import LoadFrame, LoadMask  # noqa: E402
from mmvcod.datasets.transforms.resize import AlignedResize  # noqa: E402

__all__ = ["AlignedResize", "ClipDataset", "LoadFrame", "LoadMask"]
