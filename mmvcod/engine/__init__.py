"""Runner, loops, hooks and checkpoints. Importing registers all of mmvcod."""

import mmvcod.models  # noqa: F401
from mmvcod.engine.hooks import FreezeNormHook, ProgressBarHook, SaveFramesHook
from mmvcod.engine.loops import ClipTestLoop, ClipValLoop
from mmvcod.engine.precision import AutocastOptimWrapper
from mmvcod.engine.runner import ClipRunner

__all__ = [
    "AutocastOptimWrapper",
    "ClipRunner",
    "ClipTestLoop",
    "ClipValLoop",
    "FreezeNormHook",
    "ProgressBarHook",
    "SaveFramesHook",
]
