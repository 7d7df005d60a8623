"""What a study found, as rows and tables."""

from dataclasses import dataclass, field

from mmvcod.data.table_formats import Cell, Table, as_text
from mmvcod.evaluation.headings import SYMBOLS
from mmvcod.evaluation.scores import SCORE_KEYS
from mmvcod.sr.measures import CHANNELS, FALLING, degradation
from mmvcod.sr.plan import ORIGINAL, Plan
from mmvcod.sr.steps import DatasetSteps

QUALITY, LOSSES = ("PSNR", "SSIM"), ("Avg_D", "DM")
COLUMNS = (
    *("dataset", "upscaler", "detector", "error"),
    *(*QUALITY, *LOSSES, *SCORE_KEYS, "flicker"),
)


@dataclass
class Findings:
    """The finished and the failed cells, by (dataset, upscaler, detector)."""

    plan: Plan
    datasets: dict[str, DatasetSteps] = field(default_factory=dict)
    quality: dict[tuple[str, str], dict] = field(default_factory=dict)
    scores: dict[tuple[str, str, str], dict] = field(default_factory=dict)
    failures: dict[tuple[str, ...], str] = field(default_factory=dict)

    def __str__(self) -> str:
        return as_text(self.tables(), self.notes() + self.problems())

    def row(self, dataset: str, upscaler: str, detector: str = "") -> dict[str, Cell]:
        """One cell under ``COLUMNS``. With no detector, the upscaler's own."""
        cell = (dataset, upscaler, detector)
        row = dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, cell, strict=False))
        row |= self.quality.get(cell[:2], {}) | self.scores.get(cell, {})
        baseline = self.scores.get((dataset, ORIGINAL, detector))
        if baseline and cell in self.scores and upscaler != ORIGINAL:
            row |= degradation(baseline, self.scores[cell])
        if row["sm" if detector else "PSNR"] is None:
            causes = (self.failures.get(cell[:length]) for length in (3, 2, 1))
            row["error"] = next(filter(None, causes), "its files are missing")
        return row

    def rows(self) -> list[dict[str, Cell]]:
        return [
            self.row(dataset, upscaler, detector)
            for dataset in self.plan.datasets
            for detector in ("", *self.plan.detectors)
            for upscaler in (self.plan.inputs if detector else self.plan.upscalers)
        ]

    def tables(self) -> list[Table]:
        scored = filter(self.detectors_on, self.datasets)
        return [self.quality_table(), *map(self.detection_table, scored)]

    def quality_table(self) -> Table:
        columns = [(dataset, key) for dataset in self.datasets for key in QUALITY]
        rows = [
            [name, *(self.row(dataset, name)[key] for dataset, key in columns)]
            for name in self.plan.upscalers
        ]
        return Table(
            f"Image quality at x{self.plan.scale}",
            ["upscaler", *(key for _, key in columns)],
            rows,
            ["", *(dataset for dataset, _ in columns)],
        )

    def detection_table(self, dataset: str) -> Table:
        rows = [
            self.row(dataset, upscaler, detector)
            for detector in self.detectors_on(dataset)
            for upscaler in self.plan.inputs
        ]
        flicker = ["flicker"] * any(row["flicker"] is not None for row in rows)
        columns = ["detector", "upscaler", *FALLING, "mae", *flicker, *LOSSES]
        cells = [[row[column] for column in columns] for row in rows]
        return Table(f"Detection on {dataset}", columns, cells, symbols=SYMBOLS)

    def detectors_on(self, dataset: str) -> list[str]:
        """Those with a finished cell."""
        return list(dict.fromkeys(c[2] for c in self.scores if c[0] == dataset))

    def notes(self) -> list[str]:
        lines = [
            f"PSNR (dB) and SSIM: on {CHANNELS[self.plan.channel]}, less a border of "
            f"{self.plan.border} pixels, averaged over the scored frames.",
            "Avg_D: the mean percentage fall of sm, em_mean and wfm from the "
            "originals. DM: the percentage rise of mae. Lower is better. A change "
            "from 0 has no percentage.",
        ]
        for name, steps in self.datasets.items():
            protocol = steps.data.protocol
            lines.append(
                f"{name}: protocol {protocol.name} ({protocol.description}); split "
                f"{steps.data.description}; {len(steps.data.scored)} frames scored."
            )
        return lines

    def problems(self) -> list[str]:
        """A line for each thing missing, and for each cause of failure."""
        cells: dict[str, list[str]] = {}
        for cell, cause in self.failures.items():
            cells.setdefault(cause, []).append(" / ".join(cell))
        return [
            *(f"Missing: {line}" for line in self.plan.missing),
            *(f"Failed: {', '.join(cells[cause])}: {cause}" for cause in cells),
        ]
