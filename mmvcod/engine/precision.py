"""Mixed-precision training on whatever device there is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.logging import print_log
from mmengine.optim import OptimWrapper
from mmseg.registry import OPTIM_WRAPPERS
from torch import nn

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.engine.devices import cpu_has_bf16, unfuse_attention


@OPTIM_WRAPPERS.register_module()
class AutocastOptimWrapper(OptimWrapper):
    """Run the forward pass in bf16, which needs no loss scaling and runs on a CPU."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        if get_device() == "cpu":
            keep_freed_memory()
            unfuse_attention(model)
        with super().optim_context(model), torch.autocast(get_device(), torch.bfloat16):
            yield


def use_mixed_precision(cfg: Config) -> None:
    """Train in the device's own kind of mixed precision."""
    on_cpu = get_device() == "cpu"
    if on_cpu and not cpu_has_bf16():
        print_log(
            "This CPU would emulate bf16, many times slower, so the run stays in fp32.",
            level=logging.WARNING,
        )
    elif cfg.get("optim_wrapper"):  # MMEngine's fp16 wrapper refuses a CPU
        cfg.optim_wrapper.type = "AutocastOptimWrapper" if on_cpu else "AmpOptimWrapper"
