"""MMEngine's distributed runs, on CPUs as well as on GPUs."""

import atexit
import os
import sys
from typing import Any
from unittest.mock import patch

import torch
from mmengine.dist import broadcast, is_distributed
from mmengine.hooks import Hook
from mmengine.model import revert_sync_batchnorm
from mmengine.runner import Runner
from torch import nn

from mmvcod.engine.devices import default_device
from mmvcod.errors import InputError


class DistributedRunner(Runner):
    """A ``Runner`` that joins its ranks by gloo where there is no GPU."""

    def __init__(self, *args: Any, launcher: str = "none", **kwargs: Any) -> None:
        # Otherwise each process would run alone, and all would write one folder.
        if launcher == "none" and torch.distributed.is_torchelastic_launched():
            launcher = "pytorch"
        if launcher == "pytorch" and "RANK" not in os.environ:
            raise InputError(
                "--launcher pytorch is for a process that torchrun started. "
                "Use tools/dist_train.sh or tools/dist_test.sh, or leave it out."
            )
        super().__init__(*args, launcher=launcher, **kwargs)
        if self.distributed:
            self.register_hook(_ShareBuffersHook())
            self.register_hook(_LeaveTogetherHook(), priority="LOWEST")

    def setup_env(self, env_cfg: dict) -> None:
        atexit.unregister(_leave_process_group)  # until this run has ended well
        if default_device() != "cpu":
            return super().setup_env(env_cfg)
        dist_cfg = dict(env_cfg.get("dist_cfg", {}), backend="gloo")
        with patch("torch.cuda.set_device"):  # each of MMEngine's launchers calls it
            return super().setup_env(dict(env_cfg, dist_cfg=dist_cfg))

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if self.distributed and default_device() == "cpu":
            model = revert_sync_batchnorm(model)  # it runs on GPUs only
            self.cfg.sync_bn = None
            default = dict(
                broadcast_buffers=False,
                find_unused_parameters=self.cfg.get("find_unused_parameters", False),
            )
            model_wrapper_cfg = dict(model_wrapper_cfg or default, device_ids=None)
        return super().wrap_model(model_wrapper_cfg, model)


class _ShareBuffersHook(Hook):
    """Give every rank the batch-norm statistics that the first rank saves.

    Each rank gathers its own, so a validation score would otherwise belong to
    no checkpoint.
    """

    def before_val(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)

    after_train = before_val


class _LeaveTogetherHook(Hook):
    """Close the process group at exit, but never after an error.

    Under NCCL, closing waits for all ranks, and the others would be waiting for
    this one's gradients.
    """

    def after_run(self, runner: Runner) -> None:
        atexit.register(_leave_process_group)


def _leave_process_group() -> None:
    if is_distributed() and not hasattr(sys, "last_value"):  # an uncaught exception
        torch.distributed.destroy_process_group()
