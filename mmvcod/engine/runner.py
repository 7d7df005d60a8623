"""MMEngine's runner, with checks that keep a run from being silently wrong."""

import logging
from typing import Any

from mmengine.hooks import Hook
from mmengine.logging import print_log
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner
from mmseg.registry import RUNNERS
from torch import nn

from mmvcod.datasets import ClipDataset
from mmvcod.engine.checkpoints import (
    FORMAT_VERSION,
    load_weights,
    plain,
    read_checkpoint,
)
from mmvcod.errors import InputError, some
from mmvcod.io.tables import name_key
from mmvcod.models import TimmEncoder


@RUNNERS.register_module()
class ClipRunner(Runner):
    """A ``Runner`` that loads checkpoints strictly and as data.

    Attributes:
        trained_on: The sequences behind the weights, earlier stages included.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.trained_on: list[str] = []
        self._starts_training = False
        self.register_hook(_RecordHook(), priority="LOWEST")

    @property
    def bare_model(self) -> nn.Module:
        return self.model.module if is_model_wrapper(self.model) else self.model

    def train(self) -> nn.Module:
        if self._load_from:  # the checkpoint holds the encoder, so fetch nothing
            for module in self.model.modules():
                if isinstance(module, TimmEncoder):
                    module.pretrained = False
        self._starts_training = not self._resume
        return super().train()

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict:
        checkpoint = read_checkpoint(filename)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        absent = load_weights(
            self.bare_model, checkpoint["state_dict"], filename, self._starts_training
        )
        self._starts_training = False
        self._has_loaded = True
        self.trained_on = checkpoint["meta"].get("mmvcod", {}).get("trained_on", [])
        new = f"; {len(absent)} new tensors start as the identity" if absent else ""
        self.logger.info(f"Loaded {filename}{new}")
        return checkpoint


class _RecordHook(Hook):
    """Checks the data against the model, and records both in checkpoints."""

    def before_train(self, runner: ClipRunner) -> None:
        names = _checked_names(runner, runner.train_dataloader.dataset)
        runner.trained_on = sorted({*runner.trained_on, *names})
        if runner.val_loop is not None:
            _name_overlap(runner, runner.val_dataloader.dataset, "validation")

    def before_test(self, runner: ClipRunner) -> None:
        _name_overlap(runner, runner.test_dataloader.dataset, "test")

    def before_save_checkpoint(self, runner: ClipRunner, checkpoint: dict) -> None:
        # The loss history is pickled objects, and the log files have it anyway.
        checkpoint["message_hub"]["log_scalars"] = {}
        checkpoint["meta"]["mmvcod"] = dict(
            format_version=FORMAT_VERSION,
            config=runner.cfg.to_dict(),
            trained_on=runner.trained_on,
        )
        checkpoint.update(plain(checkpoint))


def _checked_names(runner: ClipRunner, dataset: Any) -> list[str]:
    """The dataset's sequence names, once its clips are known to fit the model."""
    if not isinstance(dataset, ClipDataset):  # a wrapper, or not clips at all
        inner = getattr(dataset, "datasets", None) or [
            getattr(dataset, "dataset", None)
        ]
        return [
            name
            for part in inner
            if part is not None
            for name in _checked_names(runner, part)
        ]
    for name, module in runner.bare_model.named_modules():
        if getattr(module, "num_frames", 1) not in (1, dataset.clip_len):
            raise InputError(
                f"The dataset has clip_len={dataset.clip_len}, but {name} has "
                f"num_frames={module.num_frames}. Give both one value."
            )
    return dataset.unit_names


def _name_overlap(runner: ClipRunner, dataset: Any, purpose: str) -> None:
    trained_on = {name_key(name) for name in runner.trained_on}
    names = _checked_names(runner, dataset)
    if shared := [name for name in names if name_key(name) in trained_on]:
        print_log(
            f"{len(shared)} of {len(names)} {purpose} sequences share their name with "
            f"training data, so scores may be too high: {some(shared, 20)}",
            logger="current",
            level=logging.WARNING,
        )
