"""A study's dataset: its chosen frames, and where their copies go."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmvcod.data.layouts import find_sequences
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.splits import as_stills, default_split, select_split
from mmvcod.data.video_sequences import with_video_frames
from mmvcod.errors import InputError, some
from mmvcod.evaluation.compare import Dataset
from mmvcod.evaluation.folders import read_dataset
from mmvcod.media.images import open_image, read_frame
from mmvcod.media.masks import mask_shape
from mmvcod.media.video_frames import FrameAddress, read_video_frame
from mmvcod.sr.digests import digest, digest_files


def png(folder: Path, sequence: Sequence, frame: Frame) -> Path:
    return folder / sequence.name / f"{frame.name}.png"


class StudyDataset:
    """The frames that a study works on.

    Attributes:
        dataset: As configured, with its protocol and split settled.
        description: The split, in words.
        sequences: Videos keep their unlabelled frames, as context for a detector.
        scored: Each frame that counts, with its sequence.
        layout: A hash of the frames' names and order.
        content: A hash of the frames' and masks' files.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.protocol = protocol = read_dataset(dataset.root, dataset.protocol)[1]
        found = find_sequences(dataset.root)
        if not protocol.by_sequence:
            found = as_stills(found)
        lists = Path(dataset.splits) if dataset.splits else None
        split = dataset.split or default_split(
            found, dataset.root, lists, own_split=False
        )
        selection = select_split(found, dataset.root, split, lists)
        self.dataset = replace(dataset, protocol=protocol.name, split=split)
        self.description = selection.description

        self.sequences: list[Sequence] = []
        self._addresses: dict[str, dict[Frame, FrameAddress]] = {}
        for sequence in filter(lambda s: s.labelled, selection.sequences):
            if sequence.video:
                sequence, self._addresses[sequence.name] = with_video_frames(sequence)
            elif sequence.stills:
                sequence = replace(sequence, frames=sequence.labelled)
            self.sequences.append(sequence)
        self.scored = [(s, f) for s in self.sequences for f in protocol.frames_of(s)]
        if not self.scored:
            raise InputError(f"{dataset.root}: its {split} split has no frame to score")
        if orphans := [s.mask_path(f) for s, f in self.scored if not f.image]:
            raise InputError(f"Masks with no frame: {some(orphans)}")

        self.layout = digest(
            [(s.name, s.stills, [f.name for f in s.frames]) for s in self.sequences]
        )
        files = [s.video or s.image_path(f) for s in self.sequences for f in s.frames]
        files += [s.mask_path(f) for s, f in self.scored]
        masks = [(s.name, frame) for s, frame in self.scored]
        self.content = digest(masks, digest_files(filter(None, dict.fromkeys(files))))

    def turned_masks(self) -> list[str]:
        """The frames whose mask lies on its side until its EXIF tag is obeyed."""
        masks = {png(Path(), s, f): Path(str(s.mask_path(f))) for s, f in self.scored}
        return [
            name.as_posix()
            for name, mask in masks.items()
            if mask_shape(mask) != stored_shape(mask)
        ]

    def originals(
        self, sequence: Sequence, frames: list[Frame]
    ) -> Iterator[np.ndarray]:
        for frame in frames:
            if sequence.video:
                yield read_video_frame(self._addresses[sequence.name][frame])
            else:
                mask = sequence.mask_path(frame)
                shape = mask_shape(mask) if mask else None
                yield read_frame(str(sequence.image_path(frame)), shape)


def stored_shape(path: Path) -> tuple[int, int]:
    with open_image(path) as image:
        return image.height, image.width
