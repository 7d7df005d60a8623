"""Inspect a dataset."""

import argparse
from collections import Counter
from pathlib import Path

from mmvcod.cli.options import add_split_arguments
from mmvcod.cli.reporting import add_workers_argument
from mmvcod.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    check = actions.add_parser(
        "check", help="list unpaired, unreadable, empty and wrongly sized files"
    )
    check.add_argument("root", type=Path, metavar="ROOT", help="the dataset's folder")
    stats = actions.add_parser(
        "stats", help="count, measure and plot datasets, and propose attributes"
    )
    stats.add_argument(
        "roots", nargs="+", type=Path, metavar="ROOT", help="each dataset's folder"
    )
    stats.add_argument("--out", type=Path, metavar="DIR", help="save plots and tables")
    stats.add_argument(
        "--attributes",
        nargs="+",
        metavar="CSV",
        help="chart your own attributes: a table for each ROOT, or - for none",
    )
    add_split_arguments(stats)
    for action, function in ((check, _check), (stats, _stats)):
        add_workers_argument(action)
        action.set_defaults(action=function)


def run(args: argparse.Namespace) -> int:
    return args.action(args)


def _stats(args: argparse.Namespace) -> int:
    from mmvcod.data.attributes import read_attributes
    from mmvcod.data.dataset_report import DatasetReport
    from mmvcod.data.dataset_stats import dataset_names, profile_dataset
    from mmvcod.data.layouts import find_sequences

    tables = args.attributes or ["-"] * len(args.roots)
    if len(tables) != len(args.roots):
        raise InputError("--attributes needs a table for each ROOT, or - for none")
    roots = dict(zip(dataset_names(args.roots), args.roots, strict=True))
    given = {}
    for (name, root), table in zip(roots.items(), tables, strict=True):
        sequences = [sequence.name for sequence in find_sequences(root)]
        if table != "-":
            given[name] = read_attributes(Path(table), sequences)
    options = args.split or "all", args.splits and Path(args.splits), args.workers
    datasets = [profile_dataset(root, name, *options) for name, root in roots.items()]
    report = DatasetReport(datasets, given)
    print(report, end="")
    if args.out:
        for path in report.save(args.out):
            print(f"Proposed attributes: {path}")
        print(f"Plots and tables: {args.out}")
    return 0


def _check(args: argparse.Namespace) -> int:
    from mmvcod.data.check import check_dataset

    sequences, findings = check_dataset(args.root, args.workers)
    for finding in findings:
        print(f"{finding.kind}: {finding.message}")
    frames = [frame for sequence in sequences for frame in sequence.frames]
    kinds = Counter(finding.kind for finding in findings)
    found = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    print(
        f"{args.root}: {sum(bool(frame.image) for frame in frames)} frames and "
        f"{sum(bool(frame.mask) for frame in frames)} masks in {len(sequences)} "
        f"folder(s). Findings: {found or 'none'}."
    )
    return int(any(finding.fault for finding in findings))
