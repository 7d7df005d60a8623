"""Finding a config, and the edits that command-line flags stand for."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmengine.config import Config

import mmvcod
from mmvcod.errors import InputError

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def shipped_configs() -> Path:
    """``configs/`` inside an installed wheel, or beside the package in a checkout."""
    package = Path(mmvcod.__file__).parent
    return (
        package / "configs"
        if (package / "configs").is_dir()
        else package.parent / "configs"
    )


def load_config(config: str | Path | Config) -> Config:
    """Load a config file, or a shipped one by name, such as ``vcod/yuv20k.py``."""
    if isinstance(config, Config):
        return copy.deepcopy(config)
    shipped = shipped_configs() / str(config).removeprefix("configs/")
    for path in (Path(config), shipped):
        if path.is_file():
            return Config.fromfile(str(path))
    raise InputError(f"{config}: no such config, here or in {shipped_configs()}")


def nodes_with(tree: Any, key: str) -> Iterator[dict]:
    """Every dict in a nested config that has ``key``."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list | tuple):
        for branch in tree:
            yield from nodes_with(branch, key)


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
