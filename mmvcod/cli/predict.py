"""Turn videos, frame folders and photos into masks and overlay videos."""

import argparse
import sys
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli.options import add_speed_arguments, speed_options
from mmvcod.cli.refine import add_sam_arguments

if TYPE_CHECKING:
    from mmvcod.apis import VCODInferencer


def seconds(text: str) -> float:
    """``90``, ``1:30`` or ``0:01:30``."""
    return reduce(lambda total, part: 60 * total + float(part), text.split(":"), 0.0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="files or folders")
    add("--weights", required=True, metavar="CKPT")
    add("--out", required=True, type=Path, metavar="DIR")
    add("--config", help="only for a checkpoint that carries none")
    add("--threshold", type=float, default=0.5, help="for the overlay and the tables")
    add("--start", type=seconds, default=0.0, metavar="TIME", help="seconds, or m:ss")
    add("--end", type=seconds, metavar="TIME")
    add("--step", type=int, default=1, metavar="N", help="take every N-th frame")
    add("--fps", type=float, default=25.0, help="of frame folders (default: 25)")
    add("--overlap", type=int, metavar="N", help="frames that clips share")
    add("--refine", action="store_true", help="sharpen the masks with SAM 2")
    add_sam_arguments(parser)
    add_speed_arguments(parser)
    add("--upscale", metavar="CKPT", help="enlarge small frames with this model first")
    add(
        "--stills",
        action=argparse.BooleanOptionalAction,
        help="folders of images hold unrelated photos (default: told from the files)",
    )
    add(
        "--overwrite", action="store_true", help="replace these inputs' earlier results"
    )


def run(args: argparse.Namespace) -> int:
    from mmvcod.data.footage import FrameChoice

    choice = FrameChoice(args.start, args.end, args.step, args.fps)
    from mmvcod.inference.prediction import Prediction
    from mmvcod.inference.ranks import torchrun_rank

    failed = False
    with torchrun_rank() as (rank, ranks):
        job = Prediction(_inferencer(args), args.out, choice, args.overwrite)
        for outcome in job.run(args.inputs, args.stills, rank, ranks):
            if outcome.folder:
                rate = outcome.computed / outcome.seconds
                pace = f"{rate:.3g} frames a second" if rate else "already there"
                print(
                    f"{outcome.source} -> {outcome.folder}: something seen in "
                    f"{outcome.present} of {outcome.frames} frames ({pace})",
                    flush=True,
                )
            if outcome.error:
                print(f"mmvcod: error: {outcome.error}", file=sys.stderr)
                failed = True
    return int(failed)


def _inferencer(args: argparse.Namespace) -> "VCODInferencer":
    from mmvcod.apis import VCODInferencer

    options = speed_options(args)
    if args.upscale:
        from mmvcod.sr import load_upscaler

        options["upscaler"] = load_upscaler(args.upscale, args.device)
    if args.refine or args.sam:
        from mmvcod.annotation import Refiner

        options["refiner"] = Refiner(args.sam, args.device)
    return VCODInferencer(
        args.config, args.weights, args.device, args.threshold, args.overlap, **options
    )
