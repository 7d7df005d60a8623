"""The paper's scatter plots, and example crops."""

from pathlib import Path

import cv2
import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from mmvcod.data.sequences import Frame, Sequence
from mmvcod.media.drawing import TRUTH_COLOUR, overlay
from mmvcod.media.figures import PLAIN_TEXT, save_figure
from mmvcod.media.images import read_frame, read_map, resize_to
from mmvcod.media.masks import read_mask
from mmvcod.sr.data import png
from mmvcod.sr.findings import LOSSES, Findings
from mmvcod.sr.plan import ORIGINAL

_MARKERS = "osD^vPX"
_SIDE = 144  # of a crop or a thumbnail

Gallery = list[tuple[str, list[np.ndarray | None]]]


@rc_context(PLAIN_TEXT)
def draw_scatter(findings: Findings, dataset: str, path: Path) -> None:
    """Avg_D and DM: a column for each detector, and a marker for each upscaler."""
    detectors, upscalers = findings.detectors_on(dataset), findings.plan.upscalers
    columns = np.arange(len(detectors))
    figure = Figure((max(8, 3 + len(detectors)), 3.8), layout="constrained")
    for axes, key in zip(figure.subplots(1, 2), LOSSES, strict=True):
        for index, upscaler in enumerate(upscalers):
            values = [findings.row(dataset, upscaler, name)[key] for name in detectors]
            shift = 0.5 * ((index + 0.5) / len(upscalers) - 0.5)  # so ties stay visible
            marker = _MARKERS[index % len(_MARKERS)]
            axes.scatter(columns + shift, np.array(values, float), marker=marker)
        axes.axhline(0, color="0.4", linewidth=0.8)
        axes.set(title=f"{key} on {dataset}", ylabel="% (lower is better)")
        axes.set_xlim(-0.5, len(detectors) - 0.5)
        axes.set_xticks(columns, detectors, rotation=30, ha="right")
        axes.grid(axis="y", alpha=0.3)
    figure.legend(axes.collections, upscalers, loc="outside right center")
    save_figure(figure, path)


def gallery(
    findings: Findings, dataset: str, sequence: Sequence, frame: Frame
) -> Gallery:
    """Labelled rows of pictures: the truth, then one for each of the plan's inputs."""
    steps, inputs = findings.datasets[dataset], findings.plan.inputs
    original = read_frame(png(steps.images(ORIGINAL), sequence, frame))
    truth = read_mask(str(sequence.mask_path(frame))).astype(np.uint8) * 255
    truth = resize_to(truth, original.shape)
    # Detail matters most at the animal's outline, so the crop is at its top.
    top, left = (
        max(min(int(at) - _SIDE // 2, side - _SIDE), 0)
        for at, side in zip(
            np.unravel_index(truth.argmax(), truth.shape), truth.shape, strict=True
        )
    )
    overview = overlay(original, truth > 127, TRUTH_COLOUR)
    box, line = (left, top, _SIDE, _SIDE), max(truth.shape) // _SIDE
    if max(truth.shape) > _SIDE:
        cv2.rectangle(overview, box, (255, 255, 255), line)

    def crop(upscaler: str) -> np.ndarray | None:
        if upscaler not in steps.ready:
            return None
        pixels = read_frame(png(steps.images(upscaler), sequence, frame))
        return pixels[top : top + _SIDE, left : left + _SIDE]

    def map_of(upscaler: str, detector: str) -> np.ndarray | None:
        if (dataset, upscaler, detector) not in findings.scores:
            return None
        stored = read_map(png(steps.maps(upscaler, detector), sequence, frame))
        return _thumbnail(resize_to(stored, truth.shape))

    rows: Gallery = [("crop", [_thumbnail(overview), *map(crop, inputs)])]
    for name in findings.detectors_on(dataset):
        rows.append((name, [_thumbnail(truth), *(map_of(u, name) for u in inputs)]))
    return rows


def _thumbnail(pixels: np.ndarray) -> np.ndarray:
    factor = min(_SIDE / max(pixels.shape[:2]), 1)
    size = [max(round(side * factor), 1) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
