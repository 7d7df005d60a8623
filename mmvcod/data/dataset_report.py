"""Datasets side by side, like the paper's Table 1, Fig. 2 and Fig. 3c."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mmvcod.data.attributes import PAPER_ATTRIBUTES
from mmvcod.data.dataset_stats import RULES, DatasetStats, quantile
from mmvcod.data.splits import scene_of
from mmvcod.data.table_formats import Cell, Table, as_markdown, as_text, write_csv
from mmvcod.media.figures import PLAIN_TEXT, save_figure
from mmvcod.media.files import write_text

_MARKS = {True: 1, False: 0, None: None}
_NOTES = [
    "Species: distinct sequence names, less their numbers. Size and motion: medians, "
    "in % of the frame and % of the diagonal a frame.",
    *(f"Computed {name}: {rule}." for name, rule in RULES.items()),
]


class DatasetReport:
    """Tables and figures.

    Args:
        datasets: In the order of the rows.
        given: By dataset name, attributes to show in place of the computed ones.
    """

    def __init__(
        self, datasets: Sequence[DatasetStats], given: dict[str, dict[str, list[str]]]
    ) -> None:
        self.datasets = datasets
        columns = ["dataset", "videos", "frames", "masks", "empty", "species"]
        rows = [_counts(dataset) for dataset in datasets]
        self.counts = Table("Datasets", [*columns, "size", "motion"], rows)

        groups = {d.name: d.attributes() for d in datasets if d.videos}
        for dataset in (d for d in datasets if d.name in given):
            chosen = {sequence.name for sequence in dataset.sequences}  # by --split
            groups[dataset.name] = {
                key: list(chosen.intersection(names))
                for key, names in given[dataset.name].items()
            }
        used = dict.fromkeys(key for group in groups.values() for key in group)
        keys = list({key: None for key in PAPER_ATTRIBUTES if key in used} | used)
        rows = [
            [name, "given" if name in given else "computed"]
            + [len(group[key]) if key in group else None for key in keys]
            for name, group in groups.items()
        ]
        self.attributes = Table(
            "Videos by attribute", ["dataset", "source", *keys], rows
        )
        self._tables = [self.counts, self.attributes] if rows else [self.counts]

    def __str__(self) -> str:
        return as_text(self._tables, _NOTES)

    def save(self, out: Path) -> list[Path]:
        """Write everything, and return the tables of proposed attributes."""
        write_text(out / "datasets.md", as_markdown(self._tables, _NOTES))
        write_csv(out / "datasets.csv", self.counts.headings, self.counts.rows)
        measured = ("displacement", "camera", "objects", "area")
        write_csv(
            out / "sequences.csv",
            ("dataset", "sequence", "frames", "masks", *measured),
            (
                [dataset.name, s.name, s.frames, s.masks, *s.measures().values()]
                for dataset in self.datasets
                for s in dataset.sequences
            ),
        )
        with rc_context(PLAIN_TEXT):
            save_figure(self._density(), out / "density.png")
            save_figure(self._histograms(), out / "histograms.png")
            if self.attributes.rows:
                save_figure(self._attribute_chart(), out / "attributes.png")
        return [_propose(dataset, out) for dataset in self.datasets if dataset.videos]

    def _density(self) -> Figure:
        figure = Figure((3.6 * len(self.datasets), 3), layout="constrained")
        grid = figure.subplots(1, len(self.datasets), squeeze=False)[0]
        for axes, dataset in zip(grid, self.datasets, strict=True):
            peak = dataset.density.max() or 1
            image = axes.imshow(dataset.density, "magma", vmin=0, vmax=peak)
            axes.set(title=dataset.name, xticks=[], yticks=[])
            figure.colorbar(image, format=PercentFormatter(1))
        figure.supxlabel("share of masks that cover each place", fontsize="medium")
        return figure

    def _histograms(self) -> Figure:
        figure = Figure((9, 3.4), layout="constrained")
        panels = {
            "areas": "object size (share of the frame)",
            "displacements": "displacement (share of the diagonal a frame)",
        }
        edges = np.geomspace(1e-4, 1, 25)
        grid: Any = figure.subplots(1, 2)
        for axes, (measure, label) in zip(grid, panels.items(), strict=True):
            for index, dataset in enumerate(self.datasets):
                values = dataset.pooled(measure).clip(edges[0], edges[-1])
                shares = np.histogram(values, edges)[0] / max(len(values), 1)
                axes.stairs(shares, edges, color=f"C{index}", linewidth=2)
            axes.set(xscale="log", xlabel=label, ylabel="share of masks")
            axes.set_xticks(edges[::6], ["≤0.01%", "0.1%", "1%", "10%", "100%"])
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        names = [dataset.name for dataset in self.datasets]
        figure.legend(grid[0].patches, names, loc="outside upper center", ncols=4)
        return figure

    def _attribute_chart(self) -> Figure:
        figure = Figure((9, 3.4), layout="constrained")
        axes: Any = figure.subplots()
        keys, rows = self.attributes.columns[2:], self.attributes.rows
        names = [dataset.name for dataset in self.datasets]
        width = 0.8 / len(rows)
        for index, (name, _, *counts) in enumerate(rows):
            places = np.arange(len(keys)) + (index + 0.5) * width - 0.4
            heights = [number or 0 for number in counts]
            bars = axes.bar(places, heights, width, color=f"C{names.index(str(name))}")
            axes.bar_label(bars, ["-" if n is None else str(n) for n in counts])
        axes.set(
            xticks=range(len(keys)), xticklabels=keys, ylabel="videos", ymargin=0.1
        )
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        labels = [f"{name} ({source})" for name, source, *_ in rows]
        figure.legend(axes.containers, labels, loc="outside upper center", ncols=3)
        return figure


def _counts(dataset: DatasetStats) -> list[Cell]:
    masks = sum(sequence.masks for sequence in dataset.sequences)
    return [
        dataset.name,
        len(dataset.videos) or None,
        sum(sequence.frames for sequence in dataset.sequences),
        masks,
        masks - len(dataset.pooled("areas")),
        len({scene_of(Path(video.name).name) for video in dataset.videos}) or None,
        quantile(100 * dataset.pooled("areas"), 0.5),
        quantile(100 * dataset.pooled("displacements"), 0.5),
    ]


def _propose(dataset: DatasetStats, out: Path) -> Path:
    """Users mend and extend this table, so one that differs is never replaced."""
    rows: list[list[Cell]] = [
        [video.name, *map(_MARKS.get, video.attributes().values()), "computed"]
        for video in dataset.videos
    ]
    with TemporaryDirectory() as folder:
        fresh = Path(folder, "attributes.csv")
        write_csv(fresh, ("sequence", *RULES, "source"), rows)
        for number in count(1):
            ending = f"-{number}" if number > 1 else ""
            path = out / f"{dataset.name.replace('/', '-')}-attributes{ending}.csv"
            if not path.exists() or path.read_bytes() == fresh.read_bytes():
                break
        write_text(path, fresh.read_bytes().decode())
    return path
