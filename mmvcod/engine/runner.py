"""MMEngine's runner, made safe for long runs and for other people's checkpoints."""

import os
from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.dist import broadcast_object_list, is_main_process, master_only
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import BaseLoop
from mmseg.registry import RUNNERS
from torch import nn

from mmvcod.engine.checkpoint_hook import SafeCheckpointHook
from mmvcod.engine.checkpoints import (
    FORMAT_VERSION,
    load_weights,
    plain,
    read_checkpoint,
)
from mmvcod.engine.checks import DivergenceHook, checked_names, name_overlap
from mmvcod.engine.distributed import DistributedRunner
from mmvcod.engine.hooks import SafeLoggerHook
from mmvcod.engine.resuming import fit_to_run
from mmvcod.engine.unpickling import restricted_torch_load
from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path, write_text
from mmvcod.models import TimmEncoder

_SAFE_HOOKS = {"CheckpointHook": SafeCheckpointHook, "LoggerHook": SafeLoggerHook}
_STOCK_LOOPS = (None, "EpochBasedTrainLoop", "IterBasedTrainLoop")


@RUNNERS.register_module()
class ClipRunner(DistributedRunner):
    """A ``Runner`` that loads checkpoints strictly and as data, and resumes exactly.

    Configs keep naming MMEngine's own training loops, ``CheckpointHook`` and
    ``LoggerHook``; it builds ours in their place. ``resume`` always means the
    work folder's last checkpoint, and ``load_from`` stage one.

    Attributes:
        trained_on: The sequences behind the weights, earlier stages included.
        has_stepped: One batch has been through the model.
    """

    _resume: bool
    _load_from: str | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        with restricted_torch_load():
            super().__init__(*args, **kwargs)
        self.trained_on: list[str] = []
        self.has_stepped = False
        self._starts_training = False
        self.register_hook(DivergenceHook())
        self.register_hook(_RecordHook(), priority="LOWEST")

    @property
    def bare_model(self) -> nn.Module:
        return self.model.module if is_model_wrapper(self.model) else self.model

    def train(self) -> nn.Module:
        last = self.last_checkpoint()
        pointer = Path(self.work_dir, "last_checkpoint")
        if (last or pointer.exists()) and not self._resume:
            raise InputError(
                f"{self.work_dir} holds the checkpoints of an earlier run. "
                "Go on with --resume, or choose another --work-dir."
            )
        if pointer.exists() and not last:
            raise InputError(
                f"{pointer} names {Path(pointer.read_text()).name}, which is gone or "
                "is not of this config. Resume with the options of the first run."
            )
        if self._resume and not last:
            self.logger.warning(f"{self.work_dir} has no checkpoint: starting afresh")
        if not last:
            self._dump_config()
        self.cfg.stage_one = self._load_from
        self._resume, self._starts_training = bool(last), not last
        self._load_from = str(last) if last else self._load_from
        if self._load_from:  # the checkpoint holds the encoder, so fetch nothing
            for module in self.model.modules():
                if isinstance(module, TimmEncoder):
                    module.pretrained = False
        return super().train()

    def test(self) -> dict:
        self._resume = False
        return super().test()

    def last_checkpoint(self) -> Path | None:
        """The newest whole checkpoint, as the first rank sees it. All ranks call."""
        hooks = [hook for hook in self.hooks if isinstance(hook, SafeCheckpointHook)]
        saved = hooks[0].saved(self) if hooks and is_main_process() else []
        last = [saved[-1] if saved else None]
        broadcast_object_list(last)
        return last[0]

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict:
        checkpoint = read_checkpoint(filename)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        absent = load_weights(
            self.bare_model, checkpoint["state_dict"], filename, self._starts_training
        )
        self._starts_training = False
        self._has_loaded = True
        record = checkpoint["meta"].get("mmvcod", {})
        self.trained_on = record.get("trained_on", [])
        if self._resume:
            self.cfg.stage_one = record.get("config", {}).get("stage_one")
            fit_to_run(checkpoint, self)
        new = f"; {len(absent)} new tensors start as the identity" if absent else ""
        self.logger.info(f"Loaded {filename}{new}")
        return checkpoint

    @master_only
    def save_checkpoint(
        self, out_dir: str | Path, filename: str, *args: Any, **kwargs: Any
    ) -> None:
        with atomic_path(Path(out_dir, filename)) as partial:
            super().save_checkpoint(str(partial.parent), partial.name, *args, **kwargs)
            with partial.open("r+b") as file:  # or a power cut could leave it empty
                os.fsync(file.fileno())

    def dump_config(self) -> None:
        """Left to ``train``, so that only a new run replaces the record."""

    @master_only
    def _dump_config(self) -> None:
        source = Path(self.cfg.filename or f"{self.timestamp}.py")
        target = Path(self.work_dir, source.name).with_suffix(".py")
        if target.resolve() != source.resolve():
            write_text(target, self.cfg.pretty_text)

    def _init_model_weights(self) -> None:
        with restricted_torch_load():  # init_cfg and ``pretrained`` name checkpoints
            super()._init_model_weights()

    def register_hook(self, hook: Hook | dict, priority: Any = None) -> None:
        if isinstance(hook, dict) and hook.get("type") in _SAFE_HOOKS:
            hook = dict(hook, type=_SAFE_HOOKS[hook["type"]])
        super().register_hook(hook, priority)

    def build_train_loop(self, loop: BaseLoop | dict) -> BaseLoop:
        if isinstance(loop, dict) and loop.get("type") in _STOCK_LOOPS:
            loop = dict(loop, type="mmseg.ResumableTrainLoop")
            loop.pop("by_epoch", None)
        return super().build_train_loop(loop)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        fuses = get_device() != "cpu" or torch.__version__ >= "2.4"
        if isinstance(optim_wrapper, dict) and not fuses:
            optim_wrapper.get("optimizer", {}).pop("fused", None)
        return super().build_optim_wrapper(optim_wrapper)


class _RecordHook(Hook):
    """Checks the data against the model, and records both in checkpoints."""

    def before_train(self, runner: ClipRunner) -> None:
        names = checked_names(runner.bare_model, runner.train_dataloader.dataset)
        runner.trained_on = sorted({*runner.trained_on, *names})
        if runner.val_loop is not None:
            names = checked_names(runner.bare_model, runner.val_dataloader.dataset)
            name_overlap(names, runner.trained_on, "validation")

    def before_test(self, runner: ClipRunner) -> None:
        names = checked_names(runner.bare_model, runner.test_dataloader.dataset)
        name_overlap(names, runner.trained_on, "test")

    def _after_iter(self, runner: ClipRunner, *args: Any, **kwargs: Any) -> None:
        runner.has_stepped = True

    def before_save_checkpoint(self, runner: ClipRunner, checkpoint: dict) -> None:
        # The loss history is pickled objects, and the log files have it anyway.
        hub = checkpoint["message_hub"]
        hub.update(
            log_scalars={}, resumed_keys=dict.fromkeys(hub["runtime_info"], True)
        )
        for state in checkpoint.get("param_schedulers", []):
            if "anneal_func" in state:  # a method of OneCycle, which is not data
                del state["anneal_func"]
        checkpoint["meta"]["mmvcod"] = dict(
            format_version=FORMAT_VERSION,
            config=runner.cfg.to_dict(),
            trained_on=runner.trained_on,
        )
        checkpoint.update(plain(checkpoint))
