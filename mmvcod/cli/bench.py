"""Time every interface side by side with its baseline."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmvcod.data.table_formats import Table

_PARTS = [
    "detector",
    "sam",
    "study",
    "networks",
    "inference",
    "training",
    "loader",
    "scoring",
]
_MODELS = ["b2", "b5", "light"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=_PARTS, default=_PARTS, help="what to time")
    add(
        "--models",
        nargs="+",
        choices=_MODELS,
        default=_MODELS,
        help="for inference and training",
    )
    add(
        "--networks",
        nargs="+",
        default=[],
        metavar="NAME",
        help="names from 'mmvcod models' (default: all)",
    )
    add("--video", type=Path, help="for the detector, in place of generated footage")
    add("--compile", action="store_true", help="also time torch.compile")
    add(
        "--frames",
        nargs="+",
        type=int,
        default=[240, 2400],
        metavar="N",
        help="the sizes of the datasets that eval is timed on",
    )


def run(args: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from mmvcod.data.table_formats import as_text

    with TemporaryDirectory() as scratch:
        for table in _tables(args, Path(scratch)):
            print(as_text([table], []), flush=True)


def _tables(args: argparse.Namespace, scratch: Path) -> Iterator["Table"]:
    from mmvcod.errors import require_framework, require_pysodmetrics

    if "scoring" in args.only:
        require_pysodmetrics()
        from mmvcod.benchmark import scoring

        yield scoring.scorer_table()
        yield scoring.command_table(tuple(args.frames))
    if set(args.only) == {"scoring"}:  # which needs no framework
        return
    require_framework()
    from mmvcod.benchmark import field_jobs, models, networks

    if "detector" in args.only:
        yield field_jobs.detector_table(scratch, args.video)
    if "sam" in args.only:
        yield field_jobs.sam_table(scratch)
    if "study" in args.only:
        yield field_jobs.study_table(scratch)
    if "networks" in args.only:
        yield networks.networks_table(args.networks)
    for name in args.models if "inference" in args.only else ():
        yield models.inference_table(name, scratch, args.compile)
    for name in args.models if "training" in args.only else ():
        yield models.training_table(name, scratch)
    for suffix in (".png", ".jpg") if "loader" in args.only else ():
        yield models.loader_table(suffix, scratch)
