"""Draw one clip's masks over time, MFS's attention, and TAA's motion and offsets."""

import argparse
from pathlib import Path

from mmvcod.cli.options import add_device_argument
from mmvcod.errors import require_framework


def named_folder(text: str) -> tuple[str, Path]:
    name, equals, folder = text.partition("=")
    if not (name and equals and folder):
        raise argparse.ArgumentTypeError(f"expected NAME=DIR, not '{text}'")
    return name, Path(folder).expanduser()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help="one video, or one folder of frames")
    add("--weights", required=True, metavar="CKPT", help="the model's checkpoint")
    add("--out", required=True, type=Path, metavar="DIR", help="for the figures")
    add("--config", help="for a checkpoint that carries none, or has your components")
    add(
        "--start",
        type=float,
        default=0.0,
        metavar="SECONDS",
        help="where the clip begins; a folder counts as 25 frames a second",
    )
    add("--step", type=int, default=1, metavar="N", help="take every N-th frame")
    add(
        "--truth", type=Path, metavar="DIR", help="masks that are named like the frames"
    )
    add(
        "--maps",
        nargs="+",
        type=named_folder,
        default=[],
        metavar="NAME=DIR",
        help="other methods' maps of those frames, each a row of the strip",
    )
    add(
        "--level",
        type=int,
        metavar="N",
        help="the pyramid level, from 0 for the finest (default: each neck's finest)",
    )
    add_device_argument(parser)


def run(args: argparse.Namespace) -> None:
    require_framework()
    from mmvcod.analysis.inspection import inspect_clip
    from mmvcod.data.footage import FrameChoice
    from mmvcod.inference.loading import load_model

    choice = FrameChoice(start=args.start, step=args.step)
    loaded = load_model(args.config, args.weights)
    rest = args.truth, dict(args.maps), args.level, args.device
    for path in inspect_clip(loaded, args.input, args.out, choice, *rest):
        print(f"Wrote {path}")
