"""The options of the commands that print and save score tables."""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmvcod.errors import InputError

if TYPE_CHECKING:
    from mmvcod.evaluation.comparison import Measured

# For each form: its file's name under --out, and its content.
_FORMS = {
    "json": ("scores.json", "every score"),
    "csv": ("scores.csv", "every score, with a row for each sequence"),
    "markdown": ("scores.md", "the tables as Markdown"),
    "latex": ("scores.tex", "the tables as LaTeX"),
    "curves": ("curves.png", "precision-recall and F curves (.png, .pdf, .svg)"),
    "sheet": ("sheet.png", "example frames with every method's map"),
}
_FIGURES = ("curves", "sheet")


def add_workers_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="how many files to read at once (default: one for each core)",
    )


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=["fast", "pysodmetrics"],
        default="fast",
        help="the scorer (default: fast, which matches PySODMetrics within 1e-6)",
    )
    add_workers_argument(parser)
    add = parser.add_argument_group("report").add_argument
    add("--by-sequence", action="store_true", help="add a table of every sequence")
    add(
        "--scores",
        metavar="KEY,KEY",
        help="the tables' columns, or 'all' (default: the papers' columns)",
    )
    add(
        "--baseline",
        metavar="NAME",
        help="test each method against this one: difference, interval and p-value",
    )
    add(
        "--quoted",
        type=Path,
        metavar="CSV",
        help="add published figures, from the columns method, dataset, sm, wfm, ...",
    )
    add("--out", type=Path, metavar="DIR", help="save every form below in this folder")
    for form, (_, content) in _FORMS.items():
        add(f"--{form}", type=Path, metavar="FILE", help=f"save {content}")


class ReportPlan:
    """The report that the options ask for, checked before the long work starts.

    Args:
        args: What ``add_report_arguments`` parsed.
        methods: The names of the methods that will be scored.
        inputs: The user's files, which no output may replace.
        boxes: The protocol is MoCA's boxes, not one of masks.
    """

    def __init__(
        self,
        args: argparse.Namespace,
        methods: Collection[str],
        inputs: Sequence[object],
        boxes: bool = False,
    ) -> None:
        from mmvcod.evaluation.boxes import BOX_KEYS
        from mmvcod.evaluation.comparison import Comparison
        from mmvcod.evaluation.quoted import read_quoted
        from mmvcod.evaluation.report import ALL_KEYS, PAPER_KEYS, Report

        if args.baseline and args.baseline not in methods:
            raise InputError(
                f"--baseline {args.baseline}: choose from {', '.join(methods)}"
            )
        known, usual = (BOX_KEYS, BOX_KEYS) if boxes else (ALL_KEYS, PAPER_KEYS)
        self._kind: Any = Comparison if boxes else Report
        self._files = _report_files(args, [*inputs, args.quoted], figures=not boxes)
        self._options = dict(
            keys=_score_keys(args.scores, known) if args.scores else usual,
            by_sequence=args.by_sequence,
            quoted=read_quoted(args.quoted) if args.quoted else (),
            baseline=args.baseline,
        )

    def write(
        self, results: Sequence["Measured"], datasets: Sequence[str] = ()
    ) -> None:
        """Print the tables and save the files. ``datasets`` orders the columns."""
        report = self._kind(results, datasets=datasets, **self._options)
        print(report, end="")
        for form, path in self._files.items():
            report.save(form, path)


def _score_keys(written: str, known: Sequence[str]) -> Sequence[str]:
    from mmvcod.evaluation.headings import key_of

    if written == "all":
        return known
    keys = []
    for word in written.replace(",", " ").split():
        if (key := key_of(word)) is None or key not in known:
            raise InputError(f"No score '{word}'. Choose from {', '.join(known)}.")
        keys.append(key)
    return keys


def _report_files(
    args: argparse.Namespace, inputs: Sequence[object], figures: bool
) -> dict[str, Path]:
    forms = [form for form in _FORMS if figures or form not in _FIGURES]
    files = {form: args.out / _FORMS[form][0] for form in forms if args.out}
    files |= {form: path for form in _FORMS if (path := getattr(args, form))}
    taken = {Path(str(path)).resolve() for path in inputs if path}
    for form, path in files.items():
        if form not in forms:
            raise InputError(f"--{form} needs a dataset with masks, not boxes")
        if path.is_dir() or path.resolve() in taken:
            raise InputError(
                f"--{form} {path}: is a folder or an input. Name a new file."
            )
        if form in _FIGURES and path.suffix not in (".png", ".pdf", ".svg"):
            raise InputError(f"--{form} {path}: must end in .png, .pdf or .svg")
    return files
