"""The edits to a config that command-line flags stand for."""

import argparse
import copy
from collections.abc import Sequence
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from mmvcod.errors import InputError, config_error, some
from mmvcod.zoo.configs import nodes_with

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")
# MMEngine's own lose checkpoints when killed, resume inexactly and miscount frames.
_REPLACEMENTS = {
    "CheckpointHook": "SafeCheckpointHook",
    "LoggerHook": "SafeLoggerHook",
    "EpochBasedTrainLoop": "ResumableTrainLoop",
    "IterBasedTrainLoop": "ResumableTrainLoop",
    "ValLoop": "ClipValLoop",
    "TestLoop": "ClipTestLoop",
}
_STOCK_LOOPS = dict(
    train_cfg="EpochBasedTrainLoop", val_cfg="ValLoop", test_cfg="TestLoop"
)


def replace_stock_parts(cfg: Config) -> None:
    """Name our loops and hooks where a config names MMEngine's, or leaves them out.

    The log and the saved config then show what really runs.
    """
    hooks = dict(cfg.get("default_hooks") or {})
    hooks.setdefault("logger", dict(type="LoggerHook"))
    hooks.setdefault("checkpoint", dict(type="CheckpointHook", interval=1))
    cfg.default_hooks = hooks
    parts = [*cfg.default_hooks.values(), *(cfg.get("custom_hooks") or ())]
    for key, stock in _STOCK_LOOPS.items():
        if isinstance(loop := cfg.get(key), dict):
            loop.pop("by_epoch", None)  # the length's name says that
            loop.setdefault("type", stock)
            parts.append(loop)
    for part in parts:
        if isinstance(part, dict) and "type" in part:
            name = str(getattr(part["type"], "__name__", part["type"]))
            part["type"] = _REPLACEMENTS.get(name, part["type"])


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
        if top == "model":  # so that a checkpoint's own setting does not overrule it
            cfg.keep_settings = sorted({*cfg.get("keep_settings", ()), key})


def set_data(cfg: Config, loaders: tuple[str, ...] = LOADERS, **options: Any) -> None:
    """Set dataset options on the given loaders. ``data_root`` may be a list."""
    if roots := options.pop("data_root", None):
        roots = [roots] if isinstance(roots, str | Path) else roots
        _set_roots([cfg.get(loader) for loader in loaders], [*map(str, roots)])
    given = {key: str(value) for key, value in options.items() if value is not None}
    for loader in loaders:
        for dataset in nodes_with(cfg.get(loader), "data_root"):
            dataset.update(given)


def _set_roots(loaders: list[dict | None], roots: Sequence[str]) -> None:
    """Use several roots together, or one for each that the first loader joins."""
    if len({Path(root).expanduser().resolve() for root in roots}) < len(roots):
        raise InputError(f"--data-root names one folder twice: {some(roots)}")
    datasets = [list(nodes_with(loader, "data_root")) for loader in loaders]
    joined = [[*dict.fromkeys(d["data_root"] for d in group)] for group in datasets]
    first = next(filter(None, joined), [])
    if len(first) > 1 and len(first) != len(roots):
        raise InputError(
            f"The config joins {len(first)} datasets: {some(first)}. "
            f"Give --data-root {len(first)} times, in that order."
        )
    moved = dict(zip(first, roots, strict=False))
    for group, own_roots in zip(datasets, joined, strict=True):
        for dataset in group:
            if len(first) > 1 or len(own_roots) > 1:
                old = dataset["data_root"]
                dataset["data_root"] = moved.get(old, old)
            elif len(roots) == 1:
                dataset["data_root"] = roots[0]
            else:
                copies = [dict(copy.deepcopy(dataset), data_root=r) for r in roots]
                dataset.clear()
                dataset.update(type="ConcatDataset", datasets=copies)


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
    """Train for a number of steps, into which a schedule by epochs is fitted."""
    if max_iters < 1:
        raise InputError(f"The number of steps must be at least 1, not {max_iters}")
    interval = min(max_iters, 1000)
    loop = {"type": "ResumableTrainLoop", **cfg.train_cfg}
    if epochs := loop.pop("max_epochs", None):
        loop["schedule_epochs"] = epochs
    for in_other_units in ("by_epoch", "val_begin", "dynamic_intervals"):
        loop.pop(in_other_units, None)
    cfg.train_cfg = dict(loop, max_iters=max_iters, val_interval=interval)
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
