"""Mixed-precision training on whatever device there is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.config import Config
from mmengine.logging import print_log
from mmengine.optim import OptimWrapper
from mmseg.registry import OPTIM_WRAPPERS
from torch import nn

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.engine.devices import choose_precision, default_device, unfuse_attention


@OPTIM_WRAPPERS.register_module()
class AutocastOptimWrapper(OptimWrapper):
    """Run the forward pass in bf16, which needs no loss scaling and runs on a CPU."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = default_device()
        if device == "cpu":
            keep_freed_memory()
            unfuse_attention(model)
        with super().optim_context(model), torch.autocast(device, torch.bfloat16):
            yield


def use_mixed_precision(cfg: Config) -> None:
    """Train in bf16 where the device has it, since fp16 can overflow."""
    device = torch.device(default_device())
    has_bf16 = choose_precision(device) == "bf16"
    if device.type == "cpu" and not has_bf16:
        print_log(
            "This CPU would emulate bf16, many times slower, so the run stays in fp32.",
            level=logging.WARNING,
        )
    elif cfg.get("optim_wrapper") and has_bf16:
        cfg.optim_wrapper.type = "AutocastOptimWrapper"
        for option in ("loss_scale", "dtype"):  # only the fp16 wrapper takes these
            cfg.optim_wrapper.pop(option, None)
    elif cfg.get("optim_wrapper"):
        cfg.optim_wrapper.type = "AmpOptimWrapper"
