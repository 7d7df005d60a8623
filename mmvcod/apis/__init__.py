"""Training, testing, prediction and export, from Python."""

# ruff: noqa: E402
from mmvcod.errors import require_framework

require_framework()

from mmvcod.apis.convert import convert_weights
from mmvcod.apis.demo import run_demo
from mmvcod.apis.fine_tuning import fine_tune, fine_tuning_config
from mmvcod.engine.runs import save_maps, test_model, train_model
from mmvcod.inference.export import export_model
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.inferencer import VCODInferencer

__all__ = [
    "FrameResult",
    "VCODInferencer",
    "convert_weights",
    "export_model",
    "fine_tune",
    "fine_tuning_config",
    "run_demo",
    "save_maps",
    "test_model",
    "train_model",
]
