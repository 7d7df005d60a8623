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
    add_speed_arguments(parser, default="fp32")
    parser.add_argument(
        "checkpoint", help="a checkpoint, a published file, its URL, or a model's name"
    )
    parser.add_argument("--out", metavar="DIR", help="save the probability maps")
    parser.add_argument(
        "--show-dir", metavar="DIR", help="save frame | truth | prediction pictures"
    )
    parser.add_argument(
        "--show", action="store_true", help="show those pictures in a window"
    )
    parser.add_argument(
        "--wait-time",
        type=float,
        default=2.0,
        metavar="SECONDS",
        help="for each picture of --show (default: 2); 0 waits for the space bar",
    )
    parser.add_argument(
        "--tta",
        action="store_true",
        help="average over a flip and three scales, which takes six times as long",
    )


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args, "test_dataloader")
    from mmvcod.apis import test_model

    options = (dict(precision="auto") if args.amp else {}) | speed_options(args)
    if args.tta:
        options["tta"] = cfg.test_cfg.get("tta") or True
    if options:
        cfg.test_cfg = {**cfg.test_cfg, "type": "FastTestLoop", **options}
    if args.show:
        show = dict(type="ShowFramesHook", wait_time=args.wait_time)
        cfg.custom_hooks = [*(cfg.get("custom_hooks") or []), show]
    test_model(cfg, args.checkpoint, args.out, args.show_dir)
