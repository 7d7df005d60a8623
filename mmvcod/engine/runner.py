"""MMEngine's runner, made safe for long runs and for other people's checkpoints."""

import copy
import math
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config, ConfigDict
from mmengine.device import get_device
from mmengine.dist import broadcast_object_list, is_main_process, master_only
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmseg.registry import RUNNERS
from torch import nn

from mmvcod.engine.checkpoint_hook import SafeCheckpointHook
from mmvcod.engine.checkpoints import (
    FORMAT_VERSION,
    load_weights,
    plain,
)
from mmvcod.engine.checks import (
    check_losses,
    check_mask_loader,
    checked_names,
    name_overlap,
)
from mmvcod.engine.distributed import DistributedRunner
from mmvcod.engine.divergence import DivergenceHook
from mmvcod.engine.heads import fit_heads
from mmvcod.engine.resuming import fit_to_run
from mmvcod.engine.stored_config import (
    as_trained,
    changed_settings,
    name_changed_inputs,
    stored_config,
)
from mmvcod.engine.unpickling import restricted_torch_load
from mmvcod.engine.weight_sources import open_weights
from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path, write_text
from mmvcod.media.records import claim_folder
from mmvcod.models import TimmEncoder
from mmvcod.models.data_preprocessor import accept_clips
from mmvcod.zoo.config_edits import replace_stock_parts


@RUNNERS.register_module()
class ClipRunner(DistributedRunner):
    """A ``Runner`` that loads checkpoints strictly and as data, and resumes exactly.

    ``resume`` always means the work folder's last checkpoint, and ``load_from``
    the weights that a new run starts from. A test or a resumed run takes the
    model's settings from its checkpoint.

    Attributes:
        trained_on: The sequences behind the weights, earlier stages included.
        has_stepped: One batch has been through the model.
    """

    model: Any
    _resume: bool
    _load_from: str | None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        with restricted_torch_load():
            super().__init__(*args, **kwargs)
        self.trained_on: list[str] = []
        self.has_stepped = False
        self._starts_training = False
        self._read_ahead: dict[str, dict] = {}
        self.register_hook(DivergenceHook())
        self.register_hook(_RecordHook(), priority="LOWEST")

    @classmethod
    def from_cfg(cls, cfg: Config | dict) -> "ClipRunner":
        cfg = copy.deepcopy(cfg if isinstance(cfg, Config) else Config(cfg))
        replace_stock_parts(cfg)
        return super().from_cfg(cfg)

    @property
    def bare_model(self) -> nn.Module:
        return self.model.module if is_model_wrapper(self.model) else self.model

    def claim(self, folder: str | Path, command: str) -> AbstractContextManager:
        """Keep other runs out of a folder. The first rank holds it for all."""
        if not is_main_process():
            return nullcontext()
        return claim_folder(Path(folder), command)

    def train(self) -> nn.Module:
        with self.claim(self.work_dir, "train"):
            self._choose_start()
            return super().train()

    def _choose_start(self) -> None:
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
        self._resume, self._starts_training = bool(last), not last
        self.cfg.update(stage_one=self._load_from, fresh_modules=[])
        if last:
            self._load_from = str(last)
            stored = stored_config(self._take_settings(self._load_from))
            self.cfg.stage_one = stored.get("stage_one")
            self.cfg.fresh_modules = stored.get("fresh_modules", [])
        for module in self.model.modules():
            if self._load_from and getattr(module, "pretrained", False):
                module.pretrained = False  # the checkpoint holds it, so fetch nothing
            if self.cfg.stage_one and isinstance(module, TimmEncoder):
                module.starts_trained = True

    def test(self) -> dict:
        self._resume = False
        if self._load_from and not self._has_loaded:
            checkpoint = self._take_settings(self._load_from)
            name_changed_inputs(self.cfg.to_dict(), checkpoint)
            del checkpoint  # its optimizer would stay in memory
        return super().test()

    def _take_settings(self, filename: str) -> dict:
        """Read a checkpoint, and build the model again if it was trained otherwise."""
        checkpoint = self._read_ahead[filename] = open_weights(filename)
        config = self.cfg.to_dict()
        if "model" in config and changed_settings(config, checkpoint):
            # Weights of another shape are the wrong file, and stay an error.
            load_weights(self.bare_model, checkpoint["state_dict"], filename)
            self.cfg.model = ConfigDict(as_trained(config, checkpoint))
            with restricted_torch_load():
                model = self.build_model(copy.deepcopy(self.cfg.model))
            self.model = self.wrap_model(self.cfg.get("model_wrapper_cfg"), model)
        return checkpoint

    def last_checkpoint(self) -> Path | None:
        """The newest whole checkpoint, as the first rank sees it. All ranks call."""
        hooks = [hook for hook in self.hooks if isinstance(hook, SafeCheckpointHook)]
        saved = hooks[0].saved(self) if hooks and is_main_process() else []
        last = [saved[-1] if saved else None]
        broadcast_object_list(last)
        return last[0]

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict:
        checkpoint = self._read_ahead.pop(filename, None) or open_weights(filename)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        if self._starts_training:
            self._start_from(checkpoint, filename)
        else:
            load_weights(self.bare_model, checkpoint["state_dict"], filename)
        self._starts_training, self._has_loaded = False, True
        self.trained_on = checkpoint["meta"].get("mmvcod", {}).get("trained_on", [])
        if self._resume:
            fit_to_run(checkpoint, self)
        self.logger.info(f"Loaded {filename}")
        return checkpoint

    def _start_from(self, checkpoint: dict, filename: str) -> None:
        """Load what fits for a new run, and say what differs."""
        weights = checkpoint["state_dict"]
        if rename := getattr(self.bare_model, "from_stage_one", None):
            weights = rename(weights)
        weights, fresh, unused = fit_heads(self.bare_model, weights)
        absent = load_weights(self.bare_model, weights, filename, partial=True)
        self.cfg.fresh_modules = fresh
        for name in fresh:
            self.logger.warning(f"{name} starts afresh: {filename} has none that fits")
        for name in unused:
            self.logger.warning(f"The model has no {name}, so {filename}'s is left out")
        if absent:
            self.logger.info(f"{len(absent)} new tensors start as the identity")
        if "model" in self.cfg:
            for difference in changed_settings(self.cfg.to_dict(), checkpoint):
                self.logger.info(f"{difference}. A new run uses the config's value.")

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

    def build_model(self, model: nn.Module | dict) -> nn.Module:
        if isinstance(model, dict):
            accept_clips(model)
        return super().build_model(model)

    def build_visualizer(self, visualizer: Any = None) -> Any:
        if isinstance(visualizer, dict):  # runs that share a name would share its files
            visualizer = dict(visualizer, name=self.experiment_name)
        return super().build_visualizer(visualizer)

    def _build_param_scheduler(self, scheduler: Any, optim_wrapper: Any) -> list:
        # A run by steps is one long epoch, which would end these at once.
        epochs = getattr(self._train_loop, "schedule_epochs", None)
        schedulers = [
            {"end": math.ceil(epochs), **each}
            if epochs and isinstance(each, dict) and each.get("by_epoch", True)
            else each
            for each in (scheduler if isinstance(scheduler, Sequence) else [scheduler])
        ]
        return super()._build_param_scheduler(schedulers, optim_wrapper)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        fuses = get_device() != "cpu" or torch.__version__ >= "2.4"
        if isinstance(optim_wrapper, dict) and not fuses:
            optim_wrapper.get("optimizer", {}).pop("fused", None)
        return super().build_optim_wrapper(optim_wrapper)


class _RecordHook(Hook):
    """Checks the data against the model, and records both in checkpoints."""

    def before_train(self, runner: ClipRunner) -> None:
        model, dataset = runner.bare_model, runner.train_dataloader.dataset
        check_losses(model)
        check_mask_loader(model, dataset)
        names = checked_names(model, dataset, training=True)
        runner.trained_on = sorted({*runner.trained_on, *names})
        if runner.val_loop is not None:
            names = checked_names(model, runner.val_dataloader.dataset)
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
