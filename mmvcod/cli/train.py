"""Train a model from a config, or fine-tune a checkpoint on your own clips."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli.options import add_run_arguments, apply_run_options, config_from
from mmvcod.errors import InputError, require_framework

if TYPE_CHECKING:
    from mmengine.config import Config

    from mmvcod.apis.fine_tuning import FineTuning

_CONFIG_SUFFIXES = (".py", ".json", ".yaml", ".yml")
_SCORE_NAMES = dict(
    sm_select="Score{} (S-measure, 1 is best)",
    false_alarms="Share of empty frames{} with a false alarm",
    misses="Share of frames{} where the animal was missed",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser, "; or weights to fine-tune, such as default or model.pth")
    parser.add_argument(
        "--resume",
        action="store_true",
        help="go on from the work folder's last checkpoint",
    )
    parser.add_argument(
        "--load-from",
        metavar="CKPT",
        help="the weights to start from, such as stage one; a head that does not fit "
        "starts afresh",
    )
    parser.add_argument(
        "--pretrained",
        metavar="FILE",
        help="the encoder's ImageNet weights, or 'none' (default: download by name)",
    )
    parser.add_argument(
        "--max-iters", type=int, metavar="N", help="train for N steps, not for epochs"
    )
    parser.add_argument(
        "--grad-checkpointing", action="store_true", help="trade time for memory"
    )
    parser.add_argument(
        "--cache-dir", metavar="DIR", help="keep resized frames here, 1.3 MB each"
    )
    parser.add_argument(
        "--no-validate",
        action="store_true",
        help="hold nothing out for validation, and train on that data too",
    )
    parser.add_argument(
        "--tensorboard", action="store_true", help="log losses, scores and overlays"
    )


def run(args: argparse.Namespace) -> None:
    require_framework()
    if Path(args.config).suffix.lower() not in _CONFIG_SUFFIXES:
        return _fine_tune(args)
    cfg = config_from(args, "train_dataloader")
    from mmvcod.apis import train_model
    from mmvcod.zoo.config_edits import drop_validation

    _apply_training_options(cfg, args)
    if args.no_validate:
        drop_validation(cfg)
    _say(f"Last checkpoint: {train_model(cfg)}")


def _fine_tune(args: argparse.Namespace) -> None:
    if not args.data_root:
        raise InputError(
            f"{args.config} is not a config file, so it is taken for weights to "
            "fine-tune. That needs --data-root DIR."
        )
    for option in ("load_from", "pretrained", "split"):
        if getattr(args, option):
            flag = "--" + option.replace("_", "-")
            raise InputError(
                f"{flag} goes with a config, not with weights to fine-tune"
            )
    from mmvcod.apis import fine_tune, fine_tuning_config

    cfg = fine_tuning_config(
        args.config, args.data_root, args.splits, validate=not args.no_validate
    )
    apply_run_options(cfg, args)
    _apply_training_options(cfg, args)
    for part in cfg.held_out:
        _say(f"Held out of training, from {part}")
    _report(fine_tune(cfg), args.config)


def _report(result: "FineTuning", start: str) -> None:
    is_worse = False
    for key, after in result.after.items():
        dataset, _, score = key.rpartition("cod/")
        before = result.before[key]
        if score in _SCORE_NAMES:
            where = f" on {dataset.rstrip('/')}" if dataset else ""
            name = _SCORE_NAMES[score].format(where)
            _say(f"{name}: {before:.3f} before, {after:.3f} after")
        is_worse |= score == "sm_select" and round(after, 3) < round(before, 3)
    if is_worse:
        _say(
            f"The result is worse than the start. Keep using {start}, or label more "
            f"clips and train again. The new weights are in {result.weights}"
        )
    else:
        _say(f"Predict with the new weights by adding: --weights {result.weights}")


def _say(line: str) -> None:
    if os.environ.get("RANK", "0") == "0":  # torchrun sets it, before any run begins
        print(line, flush=True)


def _apply_training_options(cfg: "Config", args: argparse.Namespace) -> None:
    from mmvcod.engine.precision import use_mixed_precision
    from mmvcod.zoo import config_edits

    config_edits.set_data(cfg, ("train_dataloader",), cache_dir=args.cache_dir)
    if args.amp:
        use_mixed_precision(cfg)
    if args.resume:
        cfg.resume = True
    if args.load_from:
        cfg.load_from = args.load_from
    if args.pretrained:
        random_start = args.pretrained.lower() == "none"
        config_edits.set_encoder(
            cfg, pretrained=False if random_start else args.pretrained
        )
    if args.grad_checkpointing:
        config_edits.set_encoder(cfg, with_cp=True)
    if args.max_iters is not None:
        config_edits.set_max_iters(cfg, args.max_iters)
        timing = ("train_cfg.", "default_hooks.")  # the user's intervals win over ours
        config_edits.set_options(
            cfg, [o for o in args.cfg_options if o.startswith(timing)]
        )
    if args.tensorboard:
        config_edits.add_tensorboard(cfg)
