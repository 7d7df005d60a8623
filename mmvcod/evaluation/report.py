"""The tables and figures for methods that were scored against masks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmvcod.data.table_formats import Cell, Table
from mmvcod.evaluation.comparison import Comparison, side_by_side
from mmvcod.evaluation.headings import SYMBOLS
from mmvcod.evaluation.result import RESAMPLES, VARIANTS, Result
from mmvcod.evaluation.scores import SCORE_KEYS

PAPER_KEYS = ("sm", "fm_max", "wfm", "mae", "em_mean", "iou_mean", "dice_mean")
ATTRIBUTE_KEYS = ("sm", "wfm", "iou_mean")
PRESENCE_KEYS = ("false_alarms", "misses")
ALL_KEYS = (*SCORE_KEYS, "flicker", *PRESENCE_KEYS)


class Report(Comparison[Result]):
    """Methods side by side on one or more datasets, with ``Comparison``'s options."""

    def __init__(
        self,
        results: Sequence[Result],
        keys: Sequence[str] = PAPER_KEYS,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        parts = [part for result in results for part in result.by_test_set()]
        super().__init__(parts, keys, *args, **kwargs)

    def notes(self) -> list[str]:
        variants = "; ".join(f"{key}: {text}" for key, text in VARIANTS.items())
        return [*super().notes(), f"Variants. {variants}."]

    def save(self, form: str, path: Path) -> None:
        """Also draws ``curves`` and ``sheet``."""
        if form not in ("curves", "sheet"):
            return super().save(form, path)
        from mmvcod.evaluation import figures  # matplotlib is slow to import

        draw = figures.draw_curves if form == "curves" else figures.draw_sheet
        return draw([replace(r, method=self.label(r)) for r in self.results], path)

    def _csv_keys(self) -> Sequence[str]:
        return ("frames", "empty_frames", *ALL_KEYS)

    def _detail_tables(self, results: Sequence[Result]) -> list[Table]:
        dataset, tables = results[0].dataset, []
        if empty := results[0].total.empty:
            title = (
                f"{dataset}: false alarms in {empty} frames with no animal, and misses "
                f"in the other {results[0].total.frames - empty}"
            )
            rates = [(r.method, dataset, r.total.presence) for r in results]
            tables.append(side_by_side(title, rates, PRESENCE_KEYS))
        keys = [key for key in self.keys if key in SCORE_KEYS]
        intervals: list[list[Cell]] = [
            [self.label(r), *("{:.3f}..{:.3f}".format(*r.intervals[k]) for k in keys)]
            for r in results
            if r.intervals and keys
        ]
        if intervals:
            title = f"{dataset}: 95% intervals, from {RESAMPLES} resamples of sequences"
            tables.append(Table(title, ["Method", *keys], intervals, symbols=SYMBOLS))
        attributes = [
            (r.method, f"{attribute} ({count})", scores)
            for r in results
            for attribute, (count, scores) in r.by_attribute().items()
        ]
        if attributes:
            title = f"{dataset} by attribute (number of sequences)"
            tables.append(side_by_side(title, attributes, ATTRIBUTE_KEYS))
        return tables + super()._detail_tables(results)
