"""Inspect a dataset."""

import argparse
from collections import Counter
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    check = actions.add_parser(
        "check", help="list unpaired, unreadable, empty and wrongly sized files"
    )
    check.add_argument("root", type=Path, metavar="ROOT")
    check.add_argument("--workers", type=int, metavar="N", help="default: one a core")


def run(args: argparse.Namespace) -> int:
    from mmvcod.io.check import check_dataset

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
