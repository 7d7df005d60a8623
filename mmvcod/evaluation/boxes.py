"""MoCA's box protocol, which the motion-segmentation papers report.

It follows the scoring script of Yang et al., "Self-supervised Video Object
Segmentation by Motion Grouping", ICCV 2021.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from mmvcod.data.box_annotations import Box, find_annotations, read_boxes
from mmvcod.data.maps import MapFinder
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.splits import select_split
from mmvcod.errors import InputError, some
from mmvcod.evaluation.headings import SUCCESS_LEVELS
from mmvcod.media.images import open_image
from mmvcod.media.maps import are_label_maps, read_prediction
from mmvcod.media.parallel import map_chunks

BOX_KEYS = ("box_iou", *(f"sr_{level}" for level in SUCCESS_LEVELS), "sr_mean")
_OVERHANG = 1.1  # annotators' boxes may reach a little past the frame


@dataclass
class BoxResult:
    """One method's box IoU on each annotated frame, by sequence."""

    method: str
    dataset: str
    split: str
    threshold: float
    ious: dict[str, list[float]]
    without_last: int  # sequences whose last annotated frame has no map
    unit = "sequences"

    @property
    def summary(self) -> dict[str, float]:
        """IoU is averaged over sequences, and success rates over all frames."""
        pooled = _scores([iou for ious in self.ious.values() for iou in ious])
        return pooled | {"box_iou": fmean(map(fmean, self.ious.values()))}

    @property
    def frames(self) -> int:
        return sum(map(len, self.ious.values()))

    def by_unit(self, key: str) -> np.ndarray | None:
        if key != "box_iou":
            return None
        return np.array([fmean(ious) for ious in self.ious.values()])

    def notes(self) -> list[str]:
        lines = [
            f"{self.dataset}: protocol box (the largest box of a region above "
            f"{self.threshold}; IoU averaged within each sequence, then over "
            f"sequences; success rates over frames); split {self.split}; "
            f"{self.frames} frames scored in {len(self.ious)} sequence(s)."
        ]
        if self.without_last:
            lines.append(
                f"{self.method} has no map for the last annotated frame of "
                f"{self.without_last} sequence(s), so those frames are left out."
            )
        return lines

    def to_dict(self) -> dict:
        return {
            "method": self.method,
            "dataset": self.dataset,
            "protocol": "box",
            "split": self.split,
            "threshold": self.threshold,
            "frames": self.frames,
            "overall": self.summary,
            "sequences": {
                name: {**_scores(ious), "frames": len(ious)}
                for name, ious in self.ious.items()
            },
        }


class _Job(NamedTuple):
    pairs: list[tuple[Path, Box]]  # each map with its true box
    frame: Path | None  # one of the sequence's frames, which gives their size


def score_boxes(
    pred: Path | str,
    annotations: Path | str,
    split: str | None = None,
    threshold: float = 0.5,
    workers: int | None = None,
) -> BoxResult:
    """Score one method's maps against MoCA's boxes.

    Args:
        pred: The maps, in a folder for each sequence.
        annotations: MoCA's ``annotations.csv``, or its folder. Maps of another size
            than the frames need ``JPEGImages`` beside the file or its folder.
        split: A file that lists sequences. By default, all are scored.
        threshold: The probability above which a pixel is foreground.
        workers: By default, one a core.
    """
    if not 0 <= threshold < 1:
        raise InputError(f"The box threshold must be from 0 to below 1: {threshold}")
    if split not in (None, "all") and not Path(str(split)).is_file():
        raise InputError(f"With boxes, --split takes a list of sequences, not {split}")
    file = find_annotations(Path(annotations))
    root = file.resolve().parent
    root = root.parent if root.name.lower() == "annotations" else root
    boxes = read_boxes(file)
    sequences = [
        Sequence(name, [Frame(None, frame) for frame in frames], None, None)
        for name, frames in boxes.items()
    ]
    selection = select_split(sequences, root, split or "all")

    finder, jobs, missing, without_last = MapFinder(Path(pred)), {}, [], 0
    for sequence in selection.sequences:
        folder, map_of = finder.pair(sequence, alone=len(sequences) == 1)
        truth = boxes[sequence.name]
        frames = list(truth)
        if len(frames) > 1 and frames[-1] not in map_of:  # it has no optical flow
            frames, without_last = frames[:-1], without_last + 1
        missing += [folder / f"{Path(f).stem}.png" for f in frames if f not in map_of]
        frame = root / "JPEGImages" / sequence.name / frames[0]
        jobs[sequence.name] = _Job(
            [(folder / map_of[f], truth[f]) for f in frames if f in map_of],
            frame if frame.exists() else None,
        )
    if missing:
        raise InputError(
            f"Missing {len(missing)} map(s): {some(missing)}. To score some of the "
            "sequences, list them in a file and give it as --split."
        )
    labels = are_label_maps([path for job in jobs.values() for path, _ in job.pairs])
    work = partial(_score_sequence, threshold=threshold, labels=labels)
    sizes = [len(job.pairs) for job in jobs.values()]
    scored = map_chunks(work, list(jobs.values()), sizes, "scoring", workers)
    ious = dict(zip(jobs, scored, strict=True))
    method = Path(pred).resolve().name
    return BoxResult(
        method, root.name, selection.description, threshold, ious, without_last
    )


def _score_sequence(job: _Job, threshold: float, labels: bool) -> list[float]:
    size = None
    if job.frame:
        with open_image(job.frame) as frame:
            size = frame.size
    ious = []
    for path, truth in job.pairs:
        pixels = read_prediction(path, labels).pixels
        height, width = pixels.shape
        if not size and max(truth.right / width, truth.bottom / height) > _OVERHANG:
            raise InputError(
                f"{path}: its box lies outside this {width}x{height} map. Put the "
                "frames in JPEGImages/ beside the annotations, to give their size."
            )
        scale = np.divide(size or (width, height), (width, height))
        found = _largest_box(pixels > threshold * 255) * np.tile(scale, 2)
        ious.append(truth.iou(Box(*found.tolist())))
    return ious


def _largest_box(foreground: np.ndarray) -> np.ndarray:
    outlines = cv2.findContours(
        foreground.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )[0]
    left, top, width, height = max(
        map(cv2.boundingRect, outlines),
        key=lambda box: box[2] * box[3],
        default=[0] * 4,
    )
    return np.array([left, top, left + width, top + height])


def _scores(ious: list[float]) -> dict[str, float]:
    rates = [fmean(iou > level for iou in ious) for level in SUCCESS_LEVELS]
    return dict(zip(BOX_KEYS, (fmean(ious), *rates, fmean(rates)), strict=True))
