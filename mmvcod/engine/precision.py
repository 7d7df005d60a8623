"""Mixed-precision training on whatever device there is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.optim import AmpOptimWrapper, OptimWrapper
from mmseg.registry import OPTIM_WRAPPERS
from torch import nn


@OPTIM_WRAPPERS.register_module()
class AutocastOptimWrapper(OptimWrapper):
    """Run the forward pass in bf16, which needs no loss scaling and runs on a CPU."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), torch.autocast(get_device(), torch.bfloat16):
            yield


def amp_wrapper_type() -> str:
    """MMEngine's fp16 wrapper on an accelerator, and ours on the CPU it refuses."""
    wrapper: Any = AutocastOptimWrapper if get_device() == "cpu" else AmpOptimWrapper
    return wrapper.__name__
