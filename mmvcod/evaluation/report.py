"""Arranging results as the paper's tables, and saving them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mmvcod.data.table_formats import (
    Cell,
    Table,
    as_latex,
    as_markdown,
    as_text,
    write_csv,
)
from mmvcod.errors import InputError
from mmvcod.evaluation.result import RESAMPLES, VARIANTS, Result
from mmvcod.evaluation.scores import SCORE_KEYS
from mmvcod.media.files import write_json, write_text

PAPER_KEYS = ("sm", "fm_max", "wfm", "mae", "em_mean", "iou_mean", "dice_mean")
ATTRIBUTE_KEYS = ("sm", "wfm", "iou_mean")
_LOWER_IS_BETTER = ("mae", "flicker")
FILE_NAMES = {
    "json": "scores.json",
    "csv": "scores.csv",
    "markdown": "scores.md",
    "latex": "scores.tex",
    "curves": "curves.png",
    "sheet": "sheet.png",
}

Scored = Mapping[str, Cell]


class Report:
    """Methods side by side on one or more datasets.

    Args:
        results: One for each method and dataset.
        keys: The scores that the tables show. JSON and CSV hold them all.
        by_sequence: Add a table of every sequence.
    """

    def __init__(
        self,
        results: Sequence[Result],
        keys: Sequence[str] = PAPER_KEYS,
        by_sequence: bool = False,
    ) -> None:
        self.results = [part for result in results for part in result.by_test_set()]
        self.keys = list(keys)
        self.by_sequence = by_sequence

    def __str__(self) -> str:
        return as_text(self.tables(), self.notes())

    def tables(self) -> list[Table]:
        flicker = ["flicker"] * any(r.flicker is not None for r in self.results)
        overall = {
            (r.method, r.dataset): {**r.overall, "flicker": r.flicker}
            for r in self.results
        }
        tables = [_side_by_side("Overall", overall, self.keys + flicker)]
        for dataset in dict.fromkeys(result.dataset for result in self.results):
            results = [result for result in self.results if result.dataset == dataset]
            intervals: list[list[Cell]] = [
                [
                    r.method,
                    *("{:.3f}..{:.3f}".format(*r.intervals[k]) for k in self.keys),
                ]
                for r in results
                if r.intervals
            ]
            if intervals:
                title = (
                    f"{dataset}: 95% intervals, from {RESAMPLES} resamples of sequences"
                )
                tables.append(Table(title, ["method", *self.keys], intervals))
            attributes = {
                (r.method, f"{attribute} ({count})"): scores
                for r in results
                for attribute, (count, scores) in r.by_attribute().items()
            }
            if attributes:
                title = f"{dataset} by attribute (number of sequences)"
                tables.append(_side_by_side(title, attributes, ATTRIBUTE_KEYS))
            if self.by_sequence:
                tables.append(_by_sequence(results, self.keys + flicker))
        return tables

    def notes(self) -> list[str]:
        lines = [
            f"{r.dataset}: protocol {r.protocol.name} ({r.protocol.description}); "
            f"split {r.split}; {r.total.frames} frames scored in {len(r.tallies)} "
            f"folder(s), {r.total.empty} with an empty mask."
            for r in self.results
        ]
        lines += [
            f"{r.method} on {r.dataset}: {r.total.resized} maps resized to their masks."
            for r in self.results
            if r.total.resized
        ]
        variants = "; ".join(f"{key}: {text}" for key, text in VARIANTS.items())
        return [*dict.fromkeys(lines), f"Variants. {variants}."]

    def save(self, form: str, path: Path) -> None:
        """Write one of the forms in ``FILE_NAMES``."""
        if form == "json":
            records = [result.to_dict() for result in self.results]
            write_json(path, records[0] if len(records) == 1 else {"results": records})
        elif form == "csv":
            write_csv(path, *_every_number(self.results))
        elif form in ("markdown", "latex"):
            render = as_markdown if form == "markdown" else as_latex
            write_text(path, render(self.tables(), self.notes()))
        elif form in ("curves", "sheet"):
            from mmvcod.evaluation import figures  # matplotlib is slow to import

            draw = figures.draw_curves if form == "curves" else figures.draw_sheet
            draw(self.results, path)
        else:
            raise InputError(f"No form '{form}'. Choose from {', '.join(FILE_NAMES)}.")


def _side_by_side(
    title: str, scores: Mapping[tuple[str, str], Scored], keys: Sequence[str]
) -> Table:
    """A row for each method, and ``keys`` under each group, from (method, group)."""
    methods, groups = (
        list(dict.fromkeys(names)) for names in zip(*scores, strict=True)
    )
    columns = [(group, key) for group in groups for key in keys]
    rows: list[list[Cell]] = [
        [method, *(scores.get((method, group), {}).get(key) for group, key in columns)]
        for method in methods
    ]
    best = set()
    for column, (_, key) in enumerate(columns, start=1):
        shown = {
            at: round(cell, 3)
            for at, row in enumerate(rows)
            if isinstance(cell := row[column], float)
        }
        if len(shown) > 1:
            winner = (min if key in _LOWER_IS_BETTER else max)(shown.values())
            best |= {(at, column) for at in shown if shown[at] == winner}
    headings = ["method", *(key for _, key in columns)]
    return Table(title, headings, rows, ["", *(group for group, _ in columns)], best)


def _by_sequence(results: Sequence[Result], keys: list[str]) -> Table:
    records = [(result.method, result.to_dict()["sequences"]) for result in results]
    rows = [
        [name, method, *(sequences[name][key] for key in ("frames", *keys))]
        for name in results[0].tallies
        for method, sequences in records
    ]
    title = f"{results[0].dataset} by sequence"
    return Table(title, ["sequence", "method", "frames", *keys], rows)


def _every_number(results: Sequence[Result]) -> tuple[list[str], list[list[Cell]]]:
    """One flat table for spreadsheets, in which ``level`` says what a row covers."""
    keys = ("frames", "empty_frames", *SCORE_KEYS, "flicker")
    rows = []
    for result in results:
        record = result.to_dict()
        parts = [("overall", "", record | record["overall"])]
        for end, level in enumerate(("ci_low", "ci_high") if result.intervals else ()):
            bounds = {key: pair[end] for key, pair in record["intervals"].items()}
            parts.append((level, "", bounds))
        for level in ("attribute", "sequence"):
            parts += [(level, name, s) for name, s in record[f"{level}s"].items()]
        source = [result.method, result.dataset, result.protocol.name, result.split]
        rows += [[*source, level, name, *map(s.get, keys)] for level, name, s in parts]
    columns = ["method", "dataset", "protocol", "split", "level", "name", *keys]
    return columns, rows
