"""Options that several commands share."""

import argparse
import os
from typing import TYPE_CHECKING

from mmvcod.errors import require_framework

if TYPE_CHECKING:
    from mmengine.config import Config


def add_split_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split",
        help="train, val, test, trainval, all, or a file that lists sequences",
    )
    parser.add_argument(
        "--splits",
        metavar="PATH",
        help="your own split: a folder of {train,val,test}.txt, or a table",
    )


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)"
    )


def add_cfg_options(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help=f"override config entries, such as {example}",
    )


def add_speed_arguments(parser: argparse.ArgumentParser, default: str = "auto") -> None:
    parser.add_argument(
        "--precision",
        choices=["auto", "fp32", "bf16", "fp16"],
        help=f"auto is the fastest that the device has (default: {default})",
    )
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile, for long GPU jobs"
    )


def speed_options(args: argparse.Namespace) -> dict:
    given = dict(precision=args.precision, compile=args.compile)
    return {key: value for key, value in given.items() if value}


def add_run_arguments(parser: argparse.ArgumentParser, config_help: str = "") -> None:
    parser.add_argument(
        "config",
        help=f"a config file, or a shipped one such as vcod/yuv20k.py{config_help}",
    )
    parser.add_argument(
        "--data-root",
        action="append",
        metavar="DIR",
        help="the dataset's folder; repeat the option for several datasets",
    )
    add_split_arguments(parser)
    parser.add_argument("--work-dir", metavar="DIR", help="for logs and checkpoints")
    parser.add_argument(
        "--amp",
        action="store_true",
        help="use mixed precision: bf16 where the device has it, or else fp16 on a GPU",
    )
    add_cfg_options(parser, "train_cfg.max_epochs=20")
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        default="none",
        help="what started the processes of a distributed run; torchrun is detected",
    )
    parser.add_argument(
        "--local-rank", "--local_rank", default="0", help=argparse.SUPPRESS
    )


def config_from(args: argparse.Namespace, split_loader: str) -> "Config":
    """Load the config with the shared options applied.

    Args:
        args: What ``add_run_arguments`` parsed.
        split_loader: The loader that ``--split`` is for.
    """
    require_framework()
    from mmvcod.zoo.config_edits import LOADERS, set_data
    from mmvcod.zoo.configs import load_config

    cfg = load_config(args.config)
    loaders = LOADERS[LOADERS.index(split_loader) :]  # the one that counts is first
    set_data(cfg, loaders, data_root=args.data_root, splits=args.splits)
    set_data(cfg, (split_loader,), split=args.split)
    apply_run_options(cfg, args)
    return cfg


def apply_run_options(cfg: "Config", args: argparse.Namespace) -> None:
    """Apply the shared options that do not choose the data."""
    from mmvcod.zoo.config_edits import set_options

    os.environ.setdefault("LOCAL_RANK", args.local_rank)
    set_options(cfg, args.cfg_options)
    cfg.launcher = args.launcher
    if args.work_dir:
        cfg.work_dir = args.work_dir
