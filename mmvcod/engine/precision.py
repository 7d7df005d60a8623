"""Mixed precision in training, and the fast path in testing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.logging import print_log
from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapper
from mmseg.registry import LOOPS, OPTIM_WRAPPERS
from torch import nn

from mmvcod.engine.allocator import keep_freed_memory
from mmvcod.engine.devices import cpu_has_bf16, unfuse_attention
from mmvcod.engine.fast_model import FastModel
from mmvcod.engine.loops import ClipTestLoop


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


@LOOPS.register_module()
class FastTestLoop(ClipTestLoop):
    """``ClipTestLoop`` on a ``FastModel``, whose options it takes."""

    def __init__(
        self, *args: Any, precision: str = "auto", compile: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._options: dict = dict(precision=precision, compile=compile)

    def run(self) -> dict:
        try:
            return super().run()
        finally:
            vars(self.runner.model).pop("test_step", None)

    def run_iter(self, idx: int, data_batch: Any) -> None:
        if idx == 0:  # only now have hooks, such as EMA's, settled the weights
            model = self.runner.model
            bare = model.module if is_model_wrapper(model) else model
            fast = FastModel(bare, next(bare.parameters()).device, **self._options)
            model.test_step = fast.test_step
            self.runner.logger.info(f"Testing in {fast.precision}")
        super().run_iter(idx, data_batch)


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
