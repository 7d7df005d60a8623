"""Score any method's prediction maps against a dataset."""

import argparse
from pathlib import Path

from mmvcod.cli import reporting
from mmvcod.cli.options import add_split_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pred", nargs="+", type=Path, metavar="PRED", help="a folder of maps a method"
    )
    parser.add_argument("gt", type=Path, metavar="GT", help="the dataset, or its masks")
    parser.add_argument(
        "--protocol",
        choices=["video", "moca", "image"],
        help="default: video for sequences, image for a flat folder",
    )
    add_split_arguments(parser)
    parser.add_argument("--attributes", metavar="CSV", help="add scores by attribute")
    reporting.add_report_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmvcod.evaluation.compare import Dataset, score_methods

    keys = reporting.score_keys(args)
    files = reporting.report_files(args, [args.attributes, args.split, args.splits])
    names = [folder.resolve().name for folder in args.pred]
    if len(set(names)) < len(names):  # such as a/results and b/results
        names = [str(folder) for folder in args.pred]
    dataset = Dataset(
        args.gt.resolve().name,
        args.gt,
        args.protocol,
        args.split,
        args.splits,
        args.attributes,
    )
    methods = dict(zip(names, args.pred, strict=True))
    results = score_methods(methods, dataset, args.backend, args.workers)
    reporting.report(results, keys, args.by_sequence, files)
