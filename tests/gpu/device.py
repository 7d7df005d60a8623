"""The device that the CUDA tests use. A dry run tries the tests themselves on a CPU."""

import os

import pytest
import torch

DRY_RUN = bool(os.environ.get("MMVCOD_DRY_RUN"))
DEVICE = "cpu" if DRY_RUN else "cuda"
needs_gpu = pytest.mark.skipif(
    not (DRY_RUN or torch.cuda.is_available()), reason="no GPU"
)
