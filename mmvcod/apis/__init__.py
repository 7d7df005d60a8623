"""Training, testing and the demo, from Python."""

from mmvcod.errors import require_framework

require_framework()

from mmvcod.apis.demo import run_demo  # noqa: E402
from mmvcod.apis.runs import save_maps, test_model, train_model  # noqa: E402

__all__ = ["run_demo", "save_maps", "test_model", "train_model"]
