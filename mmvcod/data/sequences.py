"""What a dataset is once its folders have been read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.pairing import stem


class Frame(NamedTuple):
    """File names of one frame and its mask. At most one is ``None``."""

    image: str | None
    mask: str | None

    @property
    def name(self) -> str:
        return stem(self.image or self.mask or "")


@dataclass(frozen=True)
class Sequence:
    """The frames of one video in order, or one folder of unrelated images.

    Attributes:
        name: Unique in its dataset, and the folder that outputs go to. Empty
            for a dataset that is one flat folder.
        frames: Labelled and unlabelled frames, and masks that lack a frame.
        image_dir: The folder of the frames, if there is one.
        mask_dir: The folder of the masks, if there is one.
        split: ``train``, ``val`` or ``test`` where the folders say so.
        flat: The folder has no name of its own, such as ``Train/Image``.
        stills: The images are known to be unrelated.
        video: The file that holds the frames, in place of ``image_dir``.
        benchmark: The published dataset that it belongs to, if that is known.
    """

    name: str
    frames: list[Frame] = field(repr=False)
    image_dir: Path | None
    mask_dir: Path | None
    split: str | None = None
    flat: bool = False
    stills: bool = False
    video: Path | None = None
    benchmark: str | None = None

    @property
    def labelled(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.mask]

    def image_path(self, frame: Frame) -> Path | None:
        return self.image_dir / frame.image if self.image_dir and frame.image else None

    def mask_path(self, frame: Frame) -> Path | None:
        return self.mask_dir / frame.mask if self.mask_dir and frame.mask else None


def separate_sets(sequences: list[Sequence]) -> dict[str, str]:
    """Each sequence's test set, if they mix sets whose scores must not be pooled."""
    if len({sequence.benchmark for sequence in sequences}) < 2:
        return {}
    return {s.name: s.benchmark or (s.name if s.stills else "other") for s in sequences}
