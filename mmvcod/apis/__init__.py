"""Training, testing and the demo, from Python."""

from mmvcod.apis.demo import run_demo
from mmvcod.apis.runs import test_model, train_model

__all__ = ["run_demo", "test_model", "train_model"]
