"""A dataset's counts, sizes and motion, and the attributes that follow from them."""

import os
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from mmvcod.data.layouts import find_sequences
from mmvcod.data.mask_measures import measure_camera, measure_masks
from mmvcod.data.pairing import frame_number, is_series
from mmvcod.data.sequences import Sequence
from mmvcod.data.splits import select_split
from mmvcod.errors import InputError
from mmvcod.media.parallel import CHUNK, map_chunks
from mmvcod.media.video_frames import index_video

# The paper names its attributes without defining them, so these limits are ours.
LARGE_DISPLACEMENT = 0.02
CAMERA_MOTION = 0.002
TINY_AREA = 0.01
RULES = {
    "Ldm": f"in a tenth of the steps, the object's centre moves over "
    f"{LARGE_DISPLACEMENT:.0%} of the diagonal a frame",
    "CM": f"in a tenth of the steps, the background moves over "
    f"{CAMERA_MOTION:.1%} of the diagonal a frame",
    "M-Obj": "most masks that are not empty hold two or more separate objects",
    "T-Obj": f"the median non-empty mask covers under {TINY_AREA:.0%} of the frame",
}


@dataclass(frozen=True)
class SequenceStats:
    """One video, or one folder of unrelated images.

    Attributes:
        areas: The share of the frame that each non-empty mask covers.
        objects: How many objects each of those holds.
        displacements: How far their centre moves from one mask to the next, in
            diagonals a frame.
        camera: How far the background moves, likewise, at a sample of the steps.
    """

    name: str
    stills: bool
    frames: int
    masks: int
    areas: np.ndarray
    objects: np.ndarray
    displacements: np.ndarray
    camera: np.ndarray

    def measures(self) -> dict[str, float | None]:
        """The value that decides each attribute, where there is one."""
        return {
            "Ldm": quantile(self.displacements, 0.9),
            "CM": quantile(self.camera, 0.9),
            "M-Obj": quantile(self.objects, 0.5),
            "T-Obj": quantile(self.areas, 0.5),
        }

    def attributes(self) -> dict[str, bool | None]:
        tests = {
            "Ldm": lambda value: value > LARGE_DISPLACEMENT,
            "CM": lambda value: value > CAMERA_MOTION,
            "M-Obj": lambda value: value >= 2,
            "T-Obj": lambda value: value < TINY_AREA,
        }
        return {
            name: None if value is None else tests[name](value)
            for name, value in self.measures().items()
        }


@dataclass(frozen=True)
class DatasetStats:
    """A dataset. ``density`` is the share of its masks that cover each place."""

    name: str
    sequences: list[SequenceStats]
    density: np.ndarray

    @property
    def videos(self) -> list[SequenceStats]:
        return [sequence for sequence in self.sequences if not sequence.stills]

    def pooled(self, measure: str) -> np.ndarray:
        return np.concatenate([getattr(s, measure) for s in self.sequences])

    def attributes(self) -> dict[str, list[str]]:
        """The videos that have each attribute."""
        marks = {video.name: video.attributes() for video in self.videos}
        return {key: [name for name in marks if marks[name][key]] for key in RULES}


def quantile(values: np.ndarray, share: float) -> float | None:
    return float(np.quantile(values, share)) if len(values) else None


def dataset_names(roots: list[Path]) -> list[str]:
    """Each folder's name, with as many of its parents' as tell them apart."""
    paths = [Path(os.path.abspath(root)).parts[1:] for root in roots]  # noqa: PTH100
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(names)) == len(names):
            return names
    raise InputError("A dataset is named twice")


def profile_dataset(
    root: Path,
    name: str,
    split: str = "all",
    splits: Path | None = None,
    workers: int | None = None,
) -> DatasetStats:
    """Read every mask under ``root``, and a sample of the frames."""
    chosen = select_split(find_sequences(root), root, split, splits).sequences
    sequences = [_with_stills(sequence) for sequence in chosen if sequence.labelled]
    if not sequences:
        raise InputError(f"{root}: no frame of the split '{split}' has a mask")
    videos = [sequence for sequence in sequences if not sequence.stills]
    lengths = [len(video.labelled) for video in videos]
    shifts = map_chunks(measure_camera, videos, lengths, f"{name}: camera", workers)
    camera = dict(zip((video.name for video in videos), shifts, strict=True))

    chunks = [
        replace(sequence, frames=labelled[start : start + CHUNK])
        for sequence, labelled in ((s, s.labelled) for s in sequences)
        for start in range(0, len(labelled), CHUNK)
    ]
    sizes = [len(chunk.frames) for chunk in chunks]
    rows, density = [], np.zeros(())
    for found, covered in map_chunks(measure_masks, chunks, sizes, name, workers):
        rows.append(found)
        density = density + covered / sum(sizes)
    remaining = iter(np.concatenate(rows))
    stats = [
        _summarise(
            replace(sequence, name=sequence.name or root.resolve().name),
            np.array(list(islice(remaining, len(sequence.labelled)))),
            camera.get(sequence.name, {}),
        )
        for sequence in sequences
    ]
    return DatasetStats(name, stats, density)


def _with_stills(sequence: Sequence) -> Sequence:
    unrelated = sequence.flat and not is_series(_mask_names(sequence))
    return replace(sequence, stills=sequence.stills or unrelated)


def _mask_names(sequence: Sequence) -> list[str]:
    return [str(frame.mask) for frame in sequence.labelled]


def _summarise(
    sequence: Sequence, rows: np.ndarray, camera: dict[int, float]
) -> SequenceStats:
    # MoCA-Mask labels every fifth frame, and its file names say so.
    gaps = np.diff([frame_number(name) or 0 for name in _mask_names(sequence)])
    if (gaps < 1).any():
        gaps = np.ones_like(gaps)
    moves = np.linalg.norm(np.diff(rows[:, 2:], axis=0), axis=1) / gaps
    frames = sum(bool(frame.image) for frame in sequence.frames)
    seen = rows[rows[:, 0] > 0]
    return SequenceStats(
        name=sequence.name,
        stills=sequence.stills,
        frames=len(index_video(sequence.video)) if sequence.video else frames,
        masks=len(rows),
        areas=seen[:, 0],
        objects=seen[:, 1],
        displacements=np.empty(0) if sequence.stills else moves[np.isfinite(moves)],
        camera=np.array([shift / gaps[step] for step, shift in camera.items()]),
    )
