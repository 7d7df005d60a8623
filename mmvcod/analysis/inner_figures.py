"""Figures with a column for each frame: a strip over time, and the necks' maps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mmvcod.analysis.inner_maps import Alignment, InnerMaps
from mmvcod.media.images import resize_to

_ON_ANIMAL, _OFF_ANIMAL = "gold", "royalblue"
_POINTS_A_SIDE = 10  # at most

Frames = Sequence[np.ndarray]


def strip_figure(
    frames: Frames, names: list[str], rows: Mapping[str, Frames]
) -> Figure:
    """The frames above a row of uint8 maps for each name, as in the paper's Fig. 7."""
    figure, axes = _grid(frames, names, ["Frame", *rows])
    _draw_frames(axes[0], frames)
    for row, maps in zip(axes[1:], rows.values(), strict=True):
        for ax, values in zip(row, maps, strict=True):
            _draw(ax, values, cmap="gray", vmin=0, vmax=255)
    return figure


def necks_figure(frames: Frames, names: list[str], maps: InnerMaps) -> Figure:
    """A heat map for each thing that MFS and TAA compute; a row shares one scale."""
    rows: dict[str, np.ndarray] = {}
    if attention := maps.attention:
        rows["MFS: attention\nfrom the cross"] = attention.from_peak
        rows["MFS: attention\nto the concepts"] = attention.to_concepts
    if alignment := maps.alignment:
        cell = np.divide(frames[0].shape[:2], alignment.mask.shape[1:])
        in_pixels = alignment.offsets * cell[:, None, None]
        rows["TAA: motion\nfeature"] = alignment.motion
        rows["TAA: offsets\nin pixels"] = np.linalg.norm(in_pixels, axis=1)
        rows["TAA: mask"] = alignment.mask
    figure, axes = _grid(frames, names, ["Frame and\nprediction", *rows])
    _draw_frames(axes[0], frames)
    for row, values in zip(axes[1:], rows.values(), strict=True):
        for ax, one in zip(row, values, strict=True):
            image = _draw(ax, one, cmap="magma", vmin=values.min(), vmax=values.max())
        figure.colorbar(image, ax=row, shrink=0.9, pad=0.01)
    for column, probability in zip(axes.T, maps.probabilities, strict=True):
        for ax in column:
            _outline(ax, probability)
    if attention:
        places = (attention.peaks + 0.5) / attention.from_peak.shape[1:]
        for ax, (y, x) in zip(axes[1], places, strict=True):
            ax.plot(x, y, "+", color="lime", markersize=10)
    return figure


def sampling_figure(
    frames: Frames, names: list[str], probabilities: Frames, alignment: Alignment
) -> Figure:
    """A rigid grid above the same points moved by TAA, as in the paper's Fig. 1.

    The grid covers all that is predicted in the clip. A point is yellow on the
    frame's predicted animal, and blue off it.
    """
    figure, axes = _grid(frames, names, ["Rigid grid", "Moved by TAA"])
    size = alignment.mask.shape[1:]
    covered = np.any([resize_to(each, size) > 127 for each in probabilities], 0)
    spans = [
        np.arange(where.min(), where.max() + 1, np.ptp(where) // _POINTS_A_SIDE + 1)
        for where in np.nonzero(covered if covered.any() else ~covered)
    ]
    cells = np.stack(np.meshgrid(*spans)).reshape(2, -1)
    rigid = (cells.T + 0.5) / size  # (y, x), from 0 to 1
    for row in axes:
        _draw_frames(row, frames)
    for (top, bottom), probability, offsets in zip(
        axes.T, probabilities, alignment.offsets, strict=True
    ):
        moved = rigid + offsets[:, cells[0], cells[1]].T / size
        ys, xs = np.stack([rigid, moved]).transpose(2, 0, 1)
        bottom.plot(xs, ys, color="white", linewidth=0.7)
        for ax, points in (top, rigid), (bottom, moved):
            _outline(ax, probability)
            _draw_points(ax, points, probability)
    return figure


def _grid(frames: Frames, names: list[str], labels: list[str]) -> tuple[Figure, Any]:
    aspect = frames[0].shape[0] / frames[0].shape[1]
    width = min(2.8, 2.2 / aspect, 40 / len(frames))  # of a panel, in inches
    size = width * len(frames) + 1.2, (width * aspect + 0.1) * len(labels) + 0.3
    figure = Figure(size, layout="constrained")
    axes: Any = figure.subplots(len(labels), len(frames), squeeze=False)
    for ax in axes.flat:
        ax.set(xticks=[], yticks=[], xlim=(0, 1), ylim=(1, 0), box_aspect=aspect)
    for ax, name in zip(axes[0], names, strict=True):
        ax.set_title(name, fontsize=10, parse_math=False)
    for ax, label in zip(axes[:, 0], labels, strict=True):
        ax.set_ylabel(label, parse_math=False)
    return figure, axes


def _draw(ax: Any, values: np.ndarray, **style: Any) -> Any:
    """Fill a panel, so that maps of any size lie over the same part of the frame."""
    return ax.imshow(values, extent=(0, 1, 1, 0), aspect="auto", **style)


def _draw_frames(row: Any, frames: Frames) -> None:
    for ax, frame in zip(row, frames, strict=True):
        _draw(ax, frame)


def _outline(ax: Any, probability: np.ndarray) -> None:
    if probability.min() <= 127 < probability.max():
        ys, xs = ((np.arange(side) + 0.5) / side for side in probability.shape)
        ax.contour(xs, ys, probability, [127.5], colors="cyan", linewidths=0.8)


def _draw_points(ax: Any, points: np.ndarray, probability: np.ndarray) -> None:
    pixels = (points.clip(0, 1 - 1e-6) * probability.shape).astype(int)
    colours = np.where(probability[tuple(pixels.T)] > 127, _ON_ANIMAL, _OFF_ANIMAL)
    ys, xs = points.T
    ax.scatter(xs, ys, 12, colours, edgecolors="black", linewidths=0.3, zorder=3)
