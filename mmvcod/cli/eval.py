"""Score any method's prediction maps against a dataset's masks or MoCA's boxes."""

import argparse
from dataclasses import replace
from pathlib import Path

from mmvcod.cli.options import add_split_arguments
from mmvcod.cli.reporting import ReportPlan, add_report_arguments
from mmvcod.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pred",
        nargs="+",
        type=Path,
        metavar="PRED",
        help="each method's folder of maps",
    )
    add(
        "gt",
        type=Path,
        metavar="GT",
        help="the dataset, its folder of masks, or MoCA's annotations.csv",
    )
    add(
        "--protocol",
        choices=["video", "moca", "image", "box"],
        help="default: video for sequences, image for a flat folder, box for a CSV",
    )
    add_split_arguments(parser)
    add("--attributes", metavar="CSV", help="add scores by attribute, from this table")
    add(
        "--box-threshold",
        type=float,
        default=0.5,
        metavar="P",
        help="with boxes, foreground is above this probability (default: 0.5)",
    )
    add_report_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmvcod.evaluation.compare import Dataset, score_methods

    names = [folder.resolve().name for folder in args.pred]
    if len(set(names)) < len(names):  # such as a/results and b/results
        names = [str(folder) for folder in args.pred]
    methods = dict(zip(names, args.pred, strict=True))
    if args.protocol == "box" or (not args.protocol and args.gt.is_file()):
        return _run_on_boxes(args, methods)
    plan = ReportPlan(args, methods, [args.attributes, args.split, args.splits])
    dataset = Dataset(
        args.gt.resolve().name,
        args.gt,
        args.protocol,
        args.split,
        args.splits,
        args.attributes,
    )
    return plan.write(score_methods(methods, dataset, args.backend, args.workers))


def _run_on_boxes(args: argparse.Namespace, methods: dict[str, Path]) -> None:
    from mmvcod.data.box_annotations import find_annotations
    from mmvcod.evaluation.boxes import score_boxes

    if args.attributes or args.splits:
        raise InputError("--attributes and --splits need a dataset with masks")
    plan = ReportPlan(
        args, methods, [find_annotations(args.gt), args.split], boxes=True
    )
    options = args.gt, args.split, args.box_threshold, args.workers
    plan.write(
        [
            replace(score_boxes(folder, *options), method=name)
            for name, folder in methods.items()
        ]
    )
