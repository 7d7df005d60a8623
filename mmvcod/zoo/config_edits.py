"""The edits to a config that command-line flags stand for."""

import argparse
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any

from mmengine.config import Config, DictAction

from mmvcod.errors import InputError, config_error
from mmvcod.zoo.configs import nodes_with

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def set_options(cfg: Config, options: list[str]) -> None:
    """Apply what ``--cfg-options`` takes, such as ``train_cfg.max_epochs=20``."""
    for option in options:
        key, equals, _ = option.partition("=")
        if not equals:
            raise InputError(f"--cfg-options takes KEY=VALUE, not '{option}'")
        top = key.split(".")[0]  # deeper down, the component itself objects
        if top not in cfg and (near := get_close_matches(top, list(cfg), cutoff=0.85)):
            raise InputError(f"The config has no '{top}'. Did you mean '{near[0]}'?")
        try:
            parsed = argparse.Namespace()
            DictAction([], "options")(None, parsed, [option])
            cfg.merge_from_dict(parsed.options)
        except (AssertionError, KeyError, TypeError) as error:
            raise config_error(option, error) from error


def set_data(cfg: Config, loaders: tuple[str, ...] = LOADERS, **options: Any) -> None:
    """Set dataset options, such as ``data_root``, on the given loaders."""
    given = {key: str(value) for key, value in options.items() if value is not None}
    for loader in loaders:
        for dataset in nodes_with(cfg.get(loader), "data_root"):
            dataset.update(given)


def set_encoder(cfg: Config, **options: Any) -> None:
    """Set ``TimmEncoder`` options, wherever the model has one."""
    encoders = [n for n in nodes_with(cfg.model, "type") if n["type"] == "TimmEncoder"]
    if not encoders:
        raise InputError(
            f"The model has no TimmEncoder to take {', '.join(options)}. "
            "Set its backbone's own option with --cfg-options."
        )
    for encoder in encoders:
        encoder.update(options)


def set_max_iters(cfg: Config, max_iters: int) -> None:
    """Train for a number of steps, then validate and save."""
    if max_iters < 1:
        raise InputError(f"The number of steps must be at least 1, not {max_iters}")
    interval = min(max_iters, 1000)
    cfg.train_cfg = dict(
        type="IterBasedTrainLoop", max_iters=max_iters, val_interval=interval
    )
    cfg.train_dataloader.sampler.type = "InfiniteSampler"
    cfg.default_hooks.checkpoint.update(by_epoch=False, interval=interval)
    logger = cfg.default_hooks.logger
    logger.update(log_metric_by_epoch=False, interval=min(logger.interval, interval))
    cfg.log_processor = dict(cfg.get("log_processor") or {}, by_epoch=False)


def drop_validation(cfg: Config) -> None:
    """Validate on nothing, and train on what would have been held out."""
    cfg.update(val_cfg=None, val_dataloader=None, val_evaluator=None)
    cfg.default_hooks.checkpoint.save_best = None
    for dataset in nodes_with(cfg.train_dataloader, "split"):
        if dataset["split"] == "train":
            dataset["split"] = "trainval"


def add_tensorboard(cfg: Config) -> None:
    """Log losses, validation scores and clip overlays for TensorBoard."""
    if find_spec("tensorboard") is None:
        raise InputError("--tensorboard needs: pip install tensorboard")
    backend, hook = dict(type="TensorboardVisBackend"), dict(type="ClipOverlayHook")
    if backend not in cfg.visualizer.vis_backends:
        cfg.visualizer.vis_backends.append(backend)
    cfg.default_hooks.setdefault("overlays", hook)
