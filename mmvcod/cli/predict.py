"""Find animals in videos, frame folders and photos, and list the sightings."""

import argparse
import sys
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli.options import add_speed_arguments, speed_options
from mmvcod.cli.refine import add_encoder_argument, add_sam_arguments

if TYPE_CHECKING:
    from mmvcod.inference.outcome import Outcome
    from mmvcod.inference.predictor import Predictor

_MODEL_OPTIONS = (
    "weights",
    "device",
    "overlap",
    "refine",
    "sam",
    "encoder",
    "tta",
    "key_frames",
)
_MODEL_FILES = ("weights", "sam", "encoder", "upscale")


def seconds(text: str) -> float:
    """``90``, ``1:30`` or ``0:01:30``."""
    return reduce(lambda total, part: 60 * total + float(part), text.split(":"), 0.0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="videos, photos, or folders of them, such as a camera's card",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="the results' folder")
    add(
        "--overwrite", action="store_true", help="replace these inputs' earlier results"
    )
    _add_sighting_arguments(parser.add_argument_group("what counts as a sighting"))
    _add_frame_arguments(parser.add_argument_group("which frames to look at"))

    add(
        "--weights",
        metavar="FILE_OR_NAME",
        help="a checkpoint, or a name from 'mmvcod models' "
        "(default: the default detector)",
    )
    add("--config", help="the model's config, for a checkpoint that carries none")
    add(
        "--refine",
        action=argparse.BooleanOptionalAction,
        help="sharpen the masks with SAM 2 (default: only for the default detector)",
    )
    add_sam_arguments(parser)
    add_encoder_argument(parser)
    add(
        "--key-frames",
        action=argparse.BooleanOptionalAction,
        help="run the models only where the picture has changed, and carry masks "
        "between by optical flow (default: only for the default detector)",
    )
    add(
        "--tta",
        action="store_true",
        help="average over a flip and three scales, which takes six times as long",
    )
    add("--overlap", type=int, metavar="N", help="frames that neighbouring clips share")
    add("--upscale", metavar="CKPT", help="enlarge small frames with this model first")
    add_speed_arguments(parser)


def _add_sighting_arguments(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "--threshold",
        type=float,
        default=0.5,
        help="the probability above which a pixel counts as animal (default: 0.5)",
    )
    add(
        "--min-duration",
        type=seconds,
        metavar="SECONDS",
        help="how long a video must show it, in two frames or more; 0 accepts a "
        "single frame or one photo of a burst (default: 0.2)",
    )
    add(
        "--min-area",
        type=float,
        metavar="PERCENT",
        help="how much of the frame it must cover (default: 0.01)",
    )


def _add_frame_arguments(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--every", type=seconds, metavar="SECONDS", help="look at videos this often")
    add(
        "--step",
        type=int,
        default=1,
        metavar="N",
        help="take a video's every N-th frame",
    )
    add(
        "--start",
        type=seconds,
        default=0.0,
        metavar="TIME",
        help="where to start in each video, in seconds or m:ss",
    )
    add("--end", type=seconds, metavar="TIME", help="where to stop in each video")
    add(
        "--fps",
        type=float,
        default=25.0,
        help="the rate of frame folders (default: 25)",
    )
    add(
        "--burst-gap",
        type=seconds,
        metavar="SECONDS",
        help="the longest pause within a burst of photos (default: 30)",
    )
    add(
        "--stills",
        action=argparse.BooleanOptionalAction,
        help="read folders of images as unrelated photos, or as a video's frames "
        "(default: told from their names and tags)",
    )


def run(args: argparse.Namespace) -> int:
    from mmvcod.data.footage import FrameChoice
    from mmvcod.inference.model_source import ModelSource, describe_request
    from mmvcod.inference.prediction import Prediction
    from mmvcod.inference.ranks import torchrun_ranks
    from mmvcod.inference.report.sightings import SightingRule
    from mmvcod.media.files import printable

    def given(*names: str) -> dict:
        return {n: getattr(args, n) for n in names if getattr(args, n) is not None}

    choice = FrameChoice(args.start, args.end, args.step, args.fps, args.every)
    rule = SightingRule(**given("threshold", "min_duration", "min_area"))
    options = given(*_MODEL_OPTIONS) | speed_options(args)
    request = None
    if not args.config:  # a config may import anything, so only loading it tells
        request = describe_request(
            options | given("upscale"), given(*_MODEL_FILES).values()
        )
    model = ModelSource(partial(_predictor, args, options), request)
    with torchrun_ranks() as ranks:
        job = Prediction(
            model,
            args.out,
            choice,
            rule,
            ranks=ranks,
            **given("stills", "burst_gap", "overwrite"),
        )
        card = job.run(args.inputs, _tell)
        if card:
            print(printable("\n".join(card.totals())))
    return int(bool(card and card.failures))


def _tell(outcome: "Outcome") -> None:
    from mmvcod.media.files import printable

    if outcome.folder:
        rate = outcome.computed / outcome.seconds
        pace = f"{rate:.3g} frames a second" if rate else "from saved masks"
        line = (
            f"{outcome.source} ({outcome.read_as}) -> {outcome.folder}: something seen "
            f"in {outcome.present} of {outcome.frames} frames ({pace})"
        )
        print(printable(line), flush=True)
    if outcome.error:
        print(printable(f"mmvcod: error: {outcome.error}"), file=sys.stderr)


def _predictor(args: argparse.Namespace, options: dict) -> "Predictor":
    from mmvcod.apis import VCODInferencer

    upscaler = None
    if args.upscale:
        from mmvcod.sr import load_upscaler

        upscaler = load_upscaler(args.upscale, args.device)
    return VCODInferencer(args.config, upscaler=upscaler, **options)
