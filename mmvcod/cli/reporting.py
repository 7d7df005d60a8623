"""The options of the commands that print and save score tables."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.errors import InputError

if TYPE_CHECKING:
    from mmvcod.evaluation.result import Result

_FORMS = {
    "json": "every score",
    "csv": "every score, a row for each sequence",
    "markdown": "the tables",
    "latex": "the tables",
    "curves": "precision-recall and F curves (.png, .pdf, .svg)",
    "sheet": "example frames with every method's map",
}


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=["fast", "pysodmetrics"], default="fast")
    parser.add_argument("--workers", type=int, metavar="N", help="default: one a core")
    group = parser.add_argument_group("report")
    group.add_argument("--by-sequence", action="store_true", help="list every sequence")
    group.add_argument(
        "--scores", metavar="KEY,KEY", help="the tables' columns, or 'all'"
    )
    group.add_argument("--out", type=Path, metavar="DIR", help="save every form below")
    for form, content in _FORMS.items():
        group.add_argument(f"--{form}", type=Path, metavar="FILE", help=content)


def score_keys(args: argparse.Namespace) -> Sequence[str]:
    from mmvcod.evaluation.report import PAPER_KEYS, SCORE_KEYS

    if args.scores in (None, "all"):
        return SCORE_KEYS if args.scores else PAPER_KEYS
    keys = args.scores.lower().replace(",", " ").split()
    for key in keys:
        if key not in SCORE_KEYS:
            raise InputError(f"No score '{key}'. Choose from {', '.join(SCORE_KEYS)}.")
    return keys


def report_files(args: argparse.Namespace, inputs: Sequence[object]) -> dict[str, Path]:
    """Where each requested form goes, checked before the long work starts."""
    from mmvcod.evaluation.report import FILE_NAMES

    files = {form: args.out / name for form, name in FILE_NAMES.items() if args.out}
    files |= {form: path for form in _FORMS if (path := getattr(args, form))}
    taken = {Path(str(path)).resolve() for path in inputs if path}
    for form, path in files.items():
        if path.is_dir() or path.resolve() in taken:
            raise InputError(
                f"--{form} {path}: is a folder or an input. Name a new file."
            )
        if form in ("curves", "sheet") and path.suffix not in (".png", ".pdf", ".svg"):
            raise InputError(f"--{form} {path}: must end in .png, .pdf or .svg")
    return files


def report(
    results: Sequence["Result"],
    keys: Sequence[str],
    by_sequence: bool,
    files: dict[str, Path],
) -> None:
    from mmvcod.evaluation.report import Report

    tables = Report(results, keys, by_sequence)
    print(tables, end="")
    for form, path in files.items():
        tables.save(form, path)
