"""Precision-recall and F curves, and a comparison sheet like the paper's Fig. 6."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from mmvcod.evaluation.result import Example, Result
from mmvcod.media.figures import PLAIN_TEXT, save_figure
from mmvcod.media.images import read_frame, resize_to
from mmvcod.media.maps import read_prediction
from mmvcod.media.masks import read_mask

_THUMBNAIL = (216, 384)


@rc_context(PLAIN_TEXT)
def draw_curves(results: Sequence[Result], path: Path) -> None:
    datasets = list(dict.fromkeys(result.dataset for result in results))
    methods = list(dict.fromkeys(result.method for result in results))
    figure = Figure((9, 3.8 * len(datasets)), layout="constrained")
    grid = figure.subplots(len(datasets), 2, squeeze=False)
    for dataset, (left, right) in zip(datasets, grid, strict=True):
        shown = [result for result in results if result.dataset == dataset]
        for result in shown:
            curve, index = result.overall.curve, methods.index(result.method)
            style = dict(color=f"C{index % 10}", linestyle=("-", "--")[index // 10 % 2])
            left.plot(curve("recall"), curve("precision"), **style)
            right.plot(np.arange(256), curve("fm"), **style)
        title = f"{dataset} (protocol {shown[0].protocol.name})"
        left.set(title=title, xlabel="recall", ylabel="precision", xlim=(0, 1))
        right.set(title=title, xlabel="threshold", ylabel="F-measure", xlim=(0, 255))
        for axes in (left, right):
            axes.set_ylim(0, 1)
            axes.grid(alpha=0.3)
        left.legend(left.lines, [result.method for result in shown])
    save_figure(figure, path)


@rc_context(PLAIN_TEXT)
def draw_sheet(results: Sequence[Result], path: Path) -> None:
    methods = list(dict.fromkeys(result.method for result in results))
    rows: dict[str, dict[str, Example]] = {}
    for result in results:
        for example in result.examples:
            label = f"{result.dataset}\n{example.name}"
            rows.setdefault(label, {})[result.method] = example

    titles = ["frame", "truth", *methods]
    figure = Figure(
        (2.4 * len(titles) + 1.8, 1.4 * len(rows) + 0.3), layout="constrained"
    )
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    for (label, examples), row in zip(rows.items(), grid, strict=True):
        first = next(iter(examples.values()))
        truth = read_mask(first.mask)
        pictures = [
            read_frame(first.image, truth.shape) if first.image else None,
            truth.astype(np.uint8) * 255,
            *(_stretched(examples[m].pred) if m in examples else None for m in methods),
        ]
        for axes, picture in zip(row, pictures, strict=True):
            axes.set(xticks=[], yticks=[])
            if picture is not None:
                axes.imshow(resize_to(picture, _THUMBNAIL), "gray", vmin=0, vmax=255)
        row[0].set_ylabel(label, rotation=0, ha="right", va="center", fontsize=7)
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title, fontsize=10)
    save_figure(figure, path)


def _stretched(path: Path) -> np.ndarray:
    """A map as it is scored."""
    pixels = read_prediction(path).pixels
    if pixels.min() == pixels.max():
        return pixels
    return cv2.normalize(pixels, pixels.copy(), 0, 255, cv2.NORM_MINMAX)
