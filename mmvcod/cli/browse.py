"""Save pictures of a config's clips and masks, after augmentation."""

import argparse
from pathlib import Path

from mmvcod.cli.options import add_cfg_options, add_split_arguments
from mmvcod.errors import require_framework


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", help="a config file, or a shipped one such as vcod/yuv20k.py")
    add("--out", required=True, type=Path, metavar="DIR", help="for the pictures")
    add("--data-root", metavar="DIR", help="the dataset's folder")
    add_split_arguments(parser)
    add(
        "--loader",
        choices=["train", "val", "test"],
        default="train",
        help="whose dataset and pipeline to show (default: train)",
    )
    add("--count", type=int, default=16, metavar="N", help="clips (default: 16)")
    add("--seed", type=int, default=0, help="for the augmentation (default: 0)")
    add_cfg_options(parser, "train_dataloader.dataset.stride=2")


def run(args: argparse.Namespace) -> None:
    require_framework()
    from mmvcod.analysis.browse import browse
    from mmvcod.zoo.config_edits import set_data, set_options
    from mmvcod.zoo.configs import load_config

    cfg = load_config(args.config)
    set_data(cfg, data_root=args.data_root, split=args.split, splits=args.splits)
    set_options(cfg, args.cfg_options)
    written = browse(cfg, args.out, args.loader, args.count, args.seed)
    print(f"Wrote {len(written)} pictures to {args.out}")
