"""Runner, loops, hooks and checkpoints. Importing registers all of mmvcod."""

import mmvcod.models
import mmvcod.zoo.configs  # noqa: F401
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
from mmvcod.engine.precision import AutocastOptimWrapper
from mmvcod.engine.runner import ClipRunner
from mmvcod.engine.train_loop import ResumableTrainLoop

__all__ = [
    "AutocastOptimWrapper",
    "ClipOverlayHook",
    "ClipRunner",
    "ClipTestLoop",
    "ClipValLoop",
    "FastTestLoop",
    "FreezeNormHook",
    "ProgressBarHook",
    "ResumableTrainLoop",
    "SafeCheckpointHook",
    "SafeLoggerHook",
    "SaveFramesHook",
    "ShowFramesHook",
]
