"""Finding the videos, frame folders and photos that a user points at."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from mmvcod.data.benchmarks import identify
from mmvcod.data.image_runs import BURST_GAP, find_runs, runs_in_order
from mmvcod.data.layouts import role_and_key
from mmvcod.data.listing import LeftOut, Listing, list_folder
from mmvcod.data.results_records import ANNOTATION_RECORD as ANNOTATION_RECORD
from mmvcod.errors import InputError, some
from mmvcod.media.capture import PhotoTags, photo_tags
from mmvcod.media.images import IMAGE_SUFFIXES, halvings, read_halved
from mmvcod.media.orientation import upright_shape
from mmvcod.media.video_reader import VideoReader
from mmvcod.media.video_sampling import every, sample_video


class SourceFrame(NamedTuple):
    """A frame of some footage.

    ``name`` is the stem of its mask's file. ``shape`` is its full ``(H, W)``, which
    halved ``pixels`` no longer have.
    """

    number: int
    name: str
    time: float
    duration: float
    pixels: np.ndarray
    pixel_aspect: Fraction
    shape: tuple[int, int]


class ListedFrame(NamedTuple):
    """A frame whose pixels ``load`` gives, halved down to a side if one is given."""

    number: int
    name: str
    time: float
    duration: float
    pixel_aspect: Fraction
    load: Callable[[int | None], tuple[np.ndarray, tuple[int, int]]]

    def read(self, side: int | None = None) -> SourceFrame:
        pixels, shape = self.load(side)
        return SourceFrame(*self[:4], pixels, self.pixel_aspect, shape)


@dataclass(frozen=True)
class FrameChoice:
    """Which frames of videos to take, from ``start`` to before ``end`` seconds.

    Attributes:
        step: Take each ``step``-th frame.
        fps: Gives a time to frames from a folder.
        every: Take a frame every so many seconds.
    """

    start: float = 0.0
    end: float | None = None
    step: int = 1
    fps: float = 25.0
    every: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start < (math.inf if self.end is None else self.end):
            raise InputError(f"Need 0 <= start < end, not {self.start} and {self.end}")
        if self.step < 1 or not 0 < self.fps < math.inf:
            raise InputError(f"Need step >= 1 and fps > 0, not {self.step}, {self.fps}")
        if self.every is not None and not 1e-6 < self.every < math.inf:
            raise InputError(f"--every needs seconds above 0, not {self.every}")
        if self.every and self.step > 1:
            raise InputError("--every and --step both thin out frames. Give only one.")

    def pick(self, frames: Iterable[ListedFrame]) -> Iterator[ListedFrame]:
        """The chosen frames of one run, each lasting until the next."""
        is_due = every(self.every, self.start) if self.every else lambda _: True
        in_range = 0
        for frame in frames:
            if self.end is not None and frame.time >= self.end - 1e-6:
                break
            if frame.time >= self.start - 1e-6 and is_due(frame.time):
                if in_range % self.step == 0:
                    duration = max(frame.duration * self.step, self.every or 0)
                    yield frame._replace(duration=duration)
                in_range += 1


@dataclass(frozen=True)
class Footage:
    """One input: a video, a photo, or the images of one folder.

    Attributes:
        name: The folder that its results go to, relative to the output folder.
        path: The video or photo, or the folder of ``files``.
        files: The images in order; none for a video.
        photos: The images are photos, not a video's frames, so all are looked at.
        runs: The positions in ``files`` of each burst or unbroken series of frames.
            No clip may reach across two runs.
        tags: The header of each of ``files``.
    """

    name: Path
    path: Path
    files: list[Path] = field(default_factory=list, repr=False)
    photos: bool = False
    runs: list[range] = field(default_factory=list, repr=False)
    tags: list[PhotoTags] = field(default_factory=list, repr=False)

    @property
    def stills(self) -> bool:
        """Whether no two of the images belong together."""
        return self.photos and len(self.runs) == len(self.files)

    @cached_property
    def frame_names(self) -> list[str]:
        """The stem of each image's mask."""
        stems = Counter(file.stem.casefold() for file in self.files)
        return [f.stem if stems[f.stem.casefold()] == 1 else f.name for f in self.files]

    def describe(self) -> str:
        """How the input was read, such as ``12 photos in 3 bursts``."""
        if not self.files:
            return "a video"
        noun, group = ("photo", "burst") if self.photos else ("frame", "sequence")
        alone = sum(len(run) == 1 for run in self.runs)
        parts = []
        if groups := len(self.runs) - alone:
            together = counted(len(self.files) - alone, noun)
            parts.append(f"{together} in {counted(groups, group)}")
        if alone:
            parts.append(counted(alone, f"single {noun}"))
        return " and ".join(parts)

    def signature(self) -> list[int]:
        """Changes when the files do."""
        stats = [file.stat() for file in self.files or [self.path] if file.exists()]
        return [sum(s.st_size for s in stats), sum(s.st_mtime_ns for s in stats)]

    def expected_frames(self, choice: FrameChoice) -> int | None:
        """An estimate, for progress bars."""
        if self.files:
            return sum(len(list(run)) for run in self.chosen_runs(choice))
        reader = VideoReader(self.path)
        count, period = reader.expected_frames, reader.period
        last = count if choice.end is None else min(count, choice.end / period)
        step = max(choice.step, (choice.every or 0) / period)
        return max(math.ceil((last - choice.start / period) / step), 0) or None

    def chosen_runs(self, choice: FrameChoice) -> list[Iterable[ListedFrame]]:
        """Each run's chosen frames. A video is one run, which raises if damaged."""
        if not self.files:
            return [self._video(choice)]
        runs = [[self._image(at, choice.fps) for at in run] for run in self.runs]
        if not self.photos:
            runs = [picked for run in runs if (picked := list(choice.pick(run)))]
        if not runs:
            raise InputError(f"{self.path}: has no frame in that time range")
        return list(runs)

    def frames(self, choice: FrameChoice) -> Iterator[SourceFrame]:
        """Yield every readable chosen frame, then raise if any was not readable."""
        faults = []
        for frame in chain(*self.chosen_runs(choice)):
            try:
                yield frame.read()
            except InputError as error:
                if not self.files:
                    raise
                faults.append(error)
        if faults:
            raise InputError(some(faults, 3))

    def _image(self, number: int, fps: float) -> ListedFrame:
        name, load = self.frame_names[number], partial(read_halved, self.files[number])
        return ListedFrame(number, name, number / fps, 1 / fps, Fraction(1), load)

    def _video(self, choice: FrameChoice) -> Iterator[ListedFrame]:
        reader = VideoReader(self.path)

        def load(frame: Any, side: int | None) -> tuple[np.ndarray, tuple[int, int]]:
            times = halvings(frame.width, frame.height, side)
            return reader.to_rgb(frame, times), upright_shape(frame)

        def listed(
            number: int, time: float, duration: float, frame: Any
        ) -> ListedFrame:
            aspect = reader.pixel_aspect ** (-1 if frame.rotation % 180 == 90 else 1)
            name = f"{number:06d}"
            return ListedFrame(
                number, name, time, duration, aspect, partial(load, frame)
            )

        if choice.every:
            decoded = sample_video(reader, choice.every, choice.start)
        else:
            decoded = ((number, *timed) for number, timed in enumerate(reader))
        picked = choice.pick(listed(*each) for each in decoded)
        if (first := next(picked, None)) is None:
            raise InputError(f"{self.path}: has no frame in that time range")
        yield first
        yield from picked


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def find_footage(path: Path, stills: bool | None = None) -> list[Footage]:
    """The inputs at or under a path. ``survey`` describes the arguments."""
    found, left_out = survey(path, stills)
    if failed := [f"{each.path}: {each.reason}" for each in left_out if each.failed]:
        raise InputError(some(failed, 3))
    return found


def survey(
    path: Path, stills: bool | None = None, burst_gap: float = BURST_GAP
) -> tuple[list[Footage], list[LeftOut]]:
    """List the inputs at or under a path, and what is left out there.

    Args:
        path: A video, an image, or a folder.
        stills: Whether folders of images hold unrelated photos or a video's frames.
            By default, their names, sizes and camera tags tell.
        burst_gap: The longest pause within a burst of photos, in seconds.
    """
    if not path.exists():
        return [], [LeftOut(path, "no such file or folder", failed=True)]
    if not path.is_dir():
        name = Path(path.stem if path.stem.strip(".") else path.name)
        if path.suffix.lower() in IMAGE_SUFFIXES:
            return [_images(name, path, [path], True, burst_gap)], []
        return [Footage(name, path)], []

    listing = list_folder(path)
    found = [
        _images(_name_of(folder, listing), folder, files, stills, burst_gap)
        for folder, files in listing.images.items()
    ]
    for video in listing.videos:
        found.append(Footage(Path(*listing.key(video.parent), video.stem), video))
    if not found:
        listing.left_out.append(LeftOut(path, "holds no videos or images", failed=True))
    # Once results are inside a folder, it is no longer free for the input of its name.
    return sorted(found, key=lambda footage: len(footage.name.parts)), listing.left_out


def _name_of(folder: Path, listing: Listing) -> Path:
    own_name = role_and_key(listing.root.resolve())[1][-1]  # "fox" for fox/Imgs
    return Path(*listing.key(folder) or [own_name.strip("/") or "images"])


def _images(
    name: Path, path: Path, files: list[Path], stills: bool | None, burst_gap: float
) -> Footage:
    names = [file.name for file in files]
    bar = tqdm(files, "reading tags", leave=False, unit="file", delay=1)
    tags = [photo_tags(file) for file in bar]
    benchmark = identify(files[0].parent, names[0], len(names))
    if stills is False:
        runs, photos = runs_in_order(names), False
    elif stills or (benchmark and benchmark.stills):
        runs, photos = [[at] for at in range(len(files))], True
    else:
        runs = find_runs(names, tags, burst_gap)
        tagged = sum(bool(tag.camera or tag.captured) for tag in tags)
        alone = sum(len(run) == 1 for run in runs)
        photos = 2 * max(tagged, alone) >= len(files)
    order = list(chain(*runs))
    spans = [range(*ends) for ends in pairwise(accumulate(map(len, runs), initial=0))]
    files, tags = [files[at] for at in order], [tags[at] for at in order]
    return Footage(name, path, files, photos, spans, tags)
