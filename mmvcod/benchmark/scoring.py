"""Timing the scorer and ``mmvcod eval`` side by side with PySODMetrics."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import py_sod_metrics as sod

from mmvcod.benchmark.measuring import run_command, seconds
from mmvcod.data.table_formats import Cell, Table
from mmvcod.evaluation.scorer import score_frame
from mmvcod.media.images import write_image

FULL_HD = (1080, 1920)
# name, frame shape, share of the frame that objects cover, objects, clean map
_CASES = (
    ("1080p, 1% object", FULL_HD, 0.01, 1, False),
    ("1080p, 4.9% object", FULL_HD, 0.049, 1, False),
    ("1080p, 4.9% object, clean map", FULL_HD, 0.049, 1, True),
    ("1080p, 3 objects, 4.9% in all", FULL_HD, 0.049, 3, False),
    ("1080p, 40% object", FULL_HD, 0.4, 1, False),
    ("360p, 4.9% object", (360, 640), 0.049, 1, False),
)


def generated_pair(
    rng: np.random.Generator,
    shape: tuple[int, int],
    share: float,
    objects: int = 1,
    clean: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """A lobed mask, and a blurred, displaced map with faint clutter unless clean."""
    mask = np.zeros(shape, np.uint8)
    angles = np.linspace(0, 2 * np.pi, 200)
    for _ in range(objects):
        radii = 1 + 0.12 * np.cos(rng.integers(3, 8) * angles + rng.uniform(0, 6))
        outline = np.stack([1.6 * radii * np.cos(angles), radii * np.sin(angles)], 1)
        area = cv2.contourArea(outline.astype(np.float32))
        outline *= np.sqrt(share / objects * mask.size / area)
        reach = np.abs(outline).max(0)
        outline += rng.uniform(reach, np.array(shape[::-1]) - reach)
        cv2.fillPoly(mask, [outline.astype(np.int32)], [255])
    pred = cv2.blur(np.roll(mask, rng.integers(-20, 20, 2).tolist(), (0, 1)), (31, 31))
    if not clean:
        clutter = (rng.random((18, 32)) ** 8 * 60).astype(np.uint8)
        pred = np.maximum(pred, cv2.resize(clutter, shape[::-1]))
    return pred, mask


def scorer_table(frames: int = 5) -> Table:
    """``score_frame`` on one core."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    rows: list[list[Cell]] = []
    for name, *case in _CASES:
        theirs = ours = 0.0
        for _ in range(frames):
            pred, mask = generated_pair(rng, *case)  # type: ignore[arg-type]
            theirs += seconds(partial(_pysodmetrics, pred, mask), repeats=2)
            ours += seconds(partial(score_frame, pred, mask > 0), repeats=2)
        rows.append([name, *_milliseconds_and_ratio(theirs / frames, ours / frames)])
    cv2.setNumThreads(threads)
    columns = ["frames", "PySODMetrics, ms", "mmvcod, ms", "ratio"]
    return Table("score_frame on one core", columns, rows)


def command_table(lengths: tuple[int, ...] = (240, 2400), distinct: int = 24) -> Table:
    """``mmvcod eval`` from start to exit, against a loop over the distinct frames."""
    rng = np.random.default_rng(1)
    rows: list[list[Cell]] = []
    with TemporaryDirectory() as scratch:
        files = []
        for index in range(distinct):
            files.append([Path(scratch, f"{index}-{kind}.png") for kind in "pg"])
            pair = generated_pair(rng, FULL_HD, rng.uniform(0.005, 0.05))
            for path, pixels in zip(files[-1], pair, strict=True):
                write_image(path, pixels)

        def loop() -> None:
            for pair in files:
                _pysodmetrics(*(np.asarray(cv2.imread(str(p), 0)) for p in pair))

        theirs = seconds(loop) / distinct
        for length in lengths:
            folders = [Path(scratch, str(length), kind) for kind in ("pred", "gt")]
            for index in range(length):
                for folder, source in zip(
                    folders, files[index % distinct], strict=True
                ):
                    link = folder / f"sequence_{index // 240}" / f"{index:05d}.png"
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.hardlink_to(source)
            took, megabytes = run_command(
                [sys.executable, "-m", "mmvcod", "eval", *folders]
            )
            rows.append(
                [length, *_milliseconds_and_ratio(theirs, took / length), megabytes]
            )
    columns = ["frames", "PySODMetrics, ms", "mmvcod, ms", "ratio", "peak MB"]
    return Table("mmvcod eval on 1080p PNGs, all cores, a frame", columns, rows)


def _pysodmetrics(pred: np.ndarray, mask: np.ndarray) -> None:
    """The same scores, and nothing more, as the library's users compute them."""
    overlap = sod.FmeasureV2(
        {
            "fm": sod.FmeasureHandler(True, True),
            "dice": sod.DICEHandler(True, False, with_binary=True),
            "iou": sod.IOUHandler(True, False, with_binary=True),
        }
    )
    for metric in (
        sod.Smeasure(),
        sod.WeightedFmeasure(),
        sod.MAE(),
        sod.Emeasure(),
        overlap,
    ):
        metric.step(pred, mask)


def _milliseconds_and_ratio(theirs: float, ours: float) -> list[str]:
    return [f"{theirs * 1e3:.0f}", f"{ours * 1e3:.1f}", f"{theirs / ours:.0f}"]
