"""Runner, loops, hooks and checkpoints. Importing registers all of mmvcod."""

import mmvcod.models
import mmvcod.zoo.configs  # noqa: F401
from mmvcod.engine.adax import AdaXW
from mmvcod.engine.checkpoint_hook import SafeCheckpointHook
from mmvcod.engine.hooks import (
    ClipOverlayHook,
    FreezeNormHook,
    ProgressBarHook,
    SafeLoggerHook,
    SaveFramesHook,
    ShowFramesHook,
)
from mmvcod.engine.loops import ClipTestLoop, ClipValLoop, FastTestLoop
from mmvcod.engine.multi_scale_loop import MultiScaleTrainLoop
from mmvcod.engine.precision import AutocastOptimWrapper
from mmvcod.engine.runner import ClipRunner
from mmvcod.engine.train_loop import ResumableTrainLoop

__all__ = [
    "AdaXW",
    "AutocastOptimWrapper",
    "ClipOverlayHook",
    "ClipRunner",
    "ClipTestLoop",
    "ClipValLoop",
    "FastTestLoop",
    "FreezeNormHook",
    "MultiScaleTrainLoop",
    "ProgressBarHook",
    "ResumableTrainLoop",
    "SafeCheckpointHook",
    "SafeLoggerHook",
    "SaveFramesHook",
    "ShowFramesHook",
]
