"""Methods side by side: measured and quoted rows, several runs, and paired tests."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import Generic, Protocol, TypeVar

import numpy as np

from mmvcod.data.table_formats import (
    QUOTED,
    Cell,
    Mean,
    Table,
    as_latex,
    as_markdown,
    as_text,
    write_csv,
)
from mmvcod.data.tables import NameIndex
from mmvcod.errors import InputError, some
from mmvcod.evaluation.headings import LOWER_IS_BETTER, SYMBOLS
from mmvcod.evaluation.quoted import Quote
from mmvcod.evaluation.significance import Difference, paired_difference
from mmvcod.media.files import write_json, write_text

Entry = tuple[str, str, Mapping[str, float | None]]  # method, column group, scores


class Measured(Protocol):
    """One run of one method on one dataset."""

    method: str
    dataset: str

    @property
    def summary(self) -> Mapping[str, float | None]:
        """The scores on the whole dataset."""

    @property
    def unit(self) -> str:
        """What a paired test runs over: ``sequences`` or ``images``."""

    def by_unit(self, key: str) -> np.ndarray | None:
        """One score for each of those, where it has a meaning for one alone."""

    def notes(self) -> list[str]:
        """What was scored, and how."""

    def to_dict(self) -> dict:
        """The content of the JSON report."""


Kind = TypeVar("Kind", bound=Measured)


class Comparison(Generic[Kind]):
    """The tables that every protocol shares.

    Args:
        results: Those with one method and dataset are runs with different seeds.
        keys: The scores that the tables show. JSON and CSV hold them all.
        by_sequence: Add a table of every sequence.
        quoted: Published figures, which are marked as such.
        baseline: The method that every other is tested against.
        datasets: The order of the columns, if not that of ``results``.
    """

    def __init__(
        self,
        results: Sequence[Kind],
        keys: Sequence[str],
        by_sequence: bool = False,
        quoted: Sequence[Quote] = (),
        baseline: str | None = None,
        datasets: Sequence[str] = (),
    ) -> None:
        self.results = results
        self.keys = list(keys)
        self.by_sequence = by_sequence
        self.baseline = baseline
        self.runs: dict[tuple[str, str], list[Kind]] = defaultdict(list)
        for result in results:
            self.runs[result.method, result.dataset].append(result)
        scored = dict.fromkeys(result.dataset for result in results)
        self.datasets = [
            *(n for n in dict.fromkeys([*datasets, *scored]) if n in scored)
        ]
        self.quoted, self._not_quoted = _on_datasets(quoted, self.datasets)

    def __str__(self) -> str:
        return as_text(self.tables(), self.notes())

    def label(self, result: Kind) -> str:
        """The method's name, with the run's number if there are several."""
        runs = [id(run) for run in self.runs[result.method, result.dataset]]
        number = f", run {runs.index(id(result)) + 1}" if len(runs) > 1 else ""
        return result.method + number

    def tables(self) -> list[Table]:
        entries: list[Entry] = [
            *((q.method + QUOTED, q.dataset, q.scores) for q in self.quoted),
            *((r.method, r.dataset, r.summary) for r in self.results),
        ]
        caption = [f"Results on {_in_words(self.datasets)}"]
        if len({method for method, _, _ in entries}) > 1:
            caption.append("The best is in bold")
        if self.quoted:
            caption.append(f"{QUOTED}Quoted, not measured here")
        if counts := sorted({len(runs) for runs in self.runs.values()} - {1}):
            runs = " or ".join(map(str, counts))
            caption.append(f"Mean ± standard deviation of {runs} runs")
        tables = [side_by_side(". ".join(caption), entries, self.keys, self.datasets)]
        for dataset in self.datasets:
            results = [result for result in self.results if result.dataset == dataset]
            tables += self._difference_tables(dataset, results[0].unit)
            tables += self._detail_tables(results)
        return tables

    def notes(self) -> list[str]:
        lines = [line for result in self.results for line in result.notes()]
        for method in dict.fromkeys(result.method for result in self.results):
            if lacking := [d for d in self.datasets if (method, d) not in self.runs]:
                lines.append(f"{method} has no maps for {_in_words(lacking)}.")
        if self._not_quoted:
            lines.append(
                f"The quoted rows for {some(self._not_quoted)} are left out: "
                "no dataset here has that name."
            )
        tested = {dataset for _, dataset in self.differences}
        if self.baseline and (rest := [d for d in self.datasets if d not in tested]):
            lines.append(
                f"No paired test on {_in_words(rest)}: it needs {self.baseline} and "
                "another method, on the same two or more sequences."
            )
        return list(dict.fromkeys(lines))

    @cached_property
    def differences(self) -> dict[tuple[str, str], dict[str, Difference]]:
        """For each method and dataset, its scores less the baseline's."""
        found = {}
        for (method, dataset), runs in self.runs.items():
            base = self.runs.get((self.baseline or "", dataset))
            if not base or method == self.baseline:
                continue
            pairs = {k: (_by_unit(runs, k), _by_unit(base, k)) for k in runs[0].summary}
            tests = {
                key: paired_difference(ours, theirs)
                for key, (ours, theirs) in pairs.items()
                if ours is not None and theirs is not None
                if len(ours) == len(theirs) > 1
            }
            if tests:
                found[method, dataset] = tests
        return found

    def save(self, form: str, path: Path) -> None:
        """Write ``json``, ``csv``, ``markdown`` or ``latex``."""
        if form == "json":
            write_json(path, self._record())
        elif form == "csv":
            write_csv(path, *self._every_number())
        elif form == "markdown":
            write_text(path, as_markdown(self.tables(), self.notes()))
        elif form == "latex":
            write_text(path, as_latex(self.tables(), [], comments=self.notes()))
        else:
            raise InputError(f"This report has no form '{form}'")

    def _detail_tables(self, results: Sequence[Kind]) -> list[Table]:
        """Further tables for one dataset."""
        if not self.by_sequence:
            return []
        keys = ("frames", *self.keys)
        records = [(self.label(r), r.to_dict()["sequences"]) for r in results]
        rows = [
            [name, label, *map(sequences.get(name, {}).get, keys)]
            for name in records[0][1]
            for label, sequences in records
        ]
        title = f"{results[0].dataset} by sequence"
        return [Table(title, ["Sequence", "Method", *keys], rows, symbols=SYMBOLS)]

    def _difference_tables(self, dataset: str, unit: str) -> list[Table]:
        rows: list[list[Cell]] = []
        for (method, name), tests in self.differences.items():
            if name == dataset:
                count = next(iter(tests.values())).pairs
                columns = [_described(tests.get(key)) for key in self.keys]
                titles = (method, "", ""), ("difference", "95% interval", "p")
                rows += map(list, zip(*titles, *columns, strict=True))
        if not rows:
            return []
        title = (
            f"{dataset}: difference from {self.baseline}, by a paired t-test over "
            f"{count} {unit}"
        )
        return [Table(title, ["Method", "", *self.keys], rows, symbols=SYMBOLS)]

    def _record(self) -> dict:
        records = [result.to_dict() for result in self.results]
        record = records[0] if len(records) == 1 else {"results": records}
        parts = {
            "quoted": [quote._asdict() for quote in self.quoted],
            "runs": [
                dict(method=method, dataset=dataset, count=len(runs), **_spread(runs))
                for (method, dataset), runs in self.runs.items()
                if len(runs) > 1
            ],
            "differences": [
                dict(
                    method=method,
                    baseline=self.baseline,
                    dataset=dataset,
                    scores={key: test._asdict() for key, test in tests.items()},
                )
                for (method, dataset), tests in self.differences.items()
            ],
        }
        return record | {name: part for name, part in parts.items() if part}

    def _csv_keys(self) -> Sequence[str]:
        return ("frames", *self.results[0].summary)

    def _every_number(self) -> tuple[list[str], list[list[Cell]]]:
        """One flat table for spreadsheets, where ``level`` says what a row covers."""
        keys, rows = self._csv_keys(), []
        for result in self.results:
            record = result.to_dict()
            parts = [("overall", "", record | record["overall"])]
            if intervals := record.get("intervals"):
                for end, level in enumerate(("ci_low", "ci_high")):
                    parts.append((level, "", {k: v[end] for k, v in intervals.items()}))
            for level in ("attribute", "sequence"):
                named = record.get(f"{level}s", {})
                parts += [(level, name, named[name]) for name in named]
            source = [self.label(result), result.dataset]
            source += [record["protocol"], record["split"]]
            rows += [
                [*source, level, name, *map(s.get, keys)] for level, name, s in parts
            ]
        columns = ["method", "dataset", "protocol", "split", "level", "name", *keys]
        return columns, rows


def side_by_side(
    title: str,
    entries: Iterable[Entry],
    keys: Sequence[str],
    groups: Sequence[str] = (),
) -> Table:
    """A row for each method, and ``keys`` under each group. Repeats are averaged."""
    runs: dict[tuple[str, str], list[Mapping[str, float | None]]] = defaultdict(list)
    for method, group, scores in entries:
        runs[method, group].append(scores)
    methods = dict.fromkeys(method for method, _ in runs)
    groups = groups or list(dict.fromkeys(group for _, group in runs))
    columns = [(group, key) for group in groups for key in keys]
    rows: list[list[Cell]] = [
        [method, *(_mean(runs[method, group], key) for group, key in columns)]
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
            winner = (min if key in LOWER_IS_BETTER else max)(shown.values())
            best |= {(at, column) for at in shown if shown[at] == winner}
    headings = ["Method", *(key for _, key in columns)]
    above = ["", *(group for group, _ in columns)]
    return Table(title, headings, rows, above, best, SYMBOLS)


def _mean(runs: Sequence[Mapping[str, float | None]], key: str) -> float | None:
    values = [value for run in runs if (value := run.get(key)) is not None]
    if len(values) > 1:
        return Mean(fmean(values), stdev(values))
    return values[0] if values else None


def _spread(runs: Sequence[Measured]) -> dict[str, dict[str, float]]:
    summaries = [run.summary for run in runs]
    means = {k: m for k in summaries[0] if isinstance(m := _mean(summaries, k), Mean)}
    return dict(
        mean={key: float(mean) for key, mean in means.items()},
        deviation={key: mean.deviation for key, mean in means.items()},
    )


def _by_unit(runs: Sequence[Measured], key: str) -> np.ndarray | None:
    values = [each for run in runs if (each := run.by_unit(key)) is not None]
    return np.mean(values, axis=0) if values else None


def _described(test: Difference | None) -> list[Cell]:
    if test is None:
        return [None] * 3
    p = "<0.001" if test.p < 0.001 else f"{test.p:.3f}"
    return [f"{test.mean:+.3f}", f"{test.low:+.3f}..{test.high:+.3f}", p]


def _on_datasets(
    quotes: Sequence[Quote], datasets: list[str]
) -> tuple[list[Quote], list[str]]:
    """The quotes under our names for their datasets, and the names that fit none."""
    index, kept, others = NameIndex(datasets), [], []
    for quote in quotes:
        only = datasets[0] if len(datasets) == 1 else None
        if name := index.find(quote.dataset) if quote.dataset else only:
            kept.append(quote._replace(dataset=name))
        else:
            others.append(quote.dataset or "no named dataset")
    return kept, list(dict.fromkeys(others))


def _in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
