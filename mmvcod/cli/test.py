"""Score a checkpoint on a config's test data."""

import argparse

from mmvcod.cli.options import (
    add_run_arguments,
    add_speed_arguments,
    config_from,
    speed_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    add_speed_arguments(parser)
    parser.add_argument("checkpoint")
    parser.add_argument("--out", metavar="DIR", help="save the probability maps")
    parser.add_argument(
        "--show-dir", metavar="DIR", help="save frame | truth | prediction pictures"
    )


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args, "test_dataloader")
    from mmvcod.apis import test_model

    if (options := speed_options(args)) or args.amp:
        cfg.test_cfg = {**cfg.test_cfg, "type": "FastTestLoop", **options}
    test_model(cfg, args.checkpoint, args.out, args.show_dir)
