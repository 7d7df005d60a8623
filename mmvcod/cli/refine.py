"""Sharpen one sequence's prediction maps with SAM 2."""

import argparse
from pathlib import Path

from mmvcod.cli.options import add_device_argument


def add_sam_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sam",
        metavar="NAME_OR_FOLDER",
        help="SAM 2's weights, such as facebook/sam2.1-hiera-large",
    )
    add_device_argument(parser)


def add_encoder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder",
        metavar="FOLDER",
        help="the default detector's encoder, in place of the download",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("frames", type=Path, metavar="FRAMES", help="a folder of frames, or a video")
    add("pred", type=Path, metavar="PRED", help="the folder of a detector's maps")
    add("--out", required=True, type=Path, metavar="DIR", help="for the refined maps")
    add("--overwrite", action="store_true", help="start afresh, replacing maps in DIR")
    add_sam_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmvcod.annotation import Refiner
    from mmvcod.sam.refine_folder import SavedMaps

    maps = SavedMaps(args.frames, args.pred, args.out, args.overwrite)
    changed = maps.refine(Refiner(args.sam, args.device))
    print(
        f"{args.out}: {changed} maps refined, {len(maps) - changed} kept as they were"
    )
