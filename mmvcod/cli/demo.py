"""Train and test a small model on generated camouflage, in a few minutes."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("work_dirs/demo"),
        metavar="DIR",
        help="for the data, the model and the results (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="for the data and the model"
    )
    parser.add_argument("--max-iters", type=int, metavar="N", help="training steps")


def run(args: argparse.Namespace) -> None:
    from mmvcod.apis import run_demo

    summary = run_demo(args.out, args.seed, args.max_iters)
    print(f"\nIoU on unseen sequences:     {summary['video']['iou_bin']:.3f}")
    print(f"IoU with the motion removed: {summary['frozen']['iou_bin']:.3f}")
    print(
        f"Watch {args.out / 'overlay.mp4'}; all scores are in summary.json beside it."
    )
