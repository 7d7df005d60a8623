"""Finding the videos, frame folders and photos that a user points at."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags

from mmvcod.data.benchmarks import identify
from mmvcod.data.layouts import role_and_key
from mmvcod.data.pairing import image_folders, is_series
from mmvcod.errors import InputError, some
from mmvcod.media.images import IMAGE_SUFFIXES, open_image, read_frame
from mmvcod.media.video_reader import VIDEO_SUFFIXES, VideoReader

RECORD = "run.json"  # marks a folder as results of ours, which are never input
ANNOTATION_RECORD = "annotation.json"


class SourceFrame(NamedTuple):
    """A frame of some footage. ``name`` is the stem of its mask's file."""

    number: int
    name: str
    time: float
    duration: float
    pixels: np.ndarray
    pixel_aspect: Fraction = Fraction(1)


@dataclass(frozen=True)
class FrameChoice:
    """Which frames to take: each ``step``-th from ``start`` to before ``end`` seconds.

    ``fps`` gives a time to frames from a folder.
    """

    start: float = 0.0
    end: float | None = None
    step: int = 1
    fps: float = 25.0

    def __post_init__(self) -> None:
        if not 0 <= self.start < (math.inf if self.end is None else self.end):
            raise InputError(f"Need 0 <= start < end, not {self.start} and {self.end}")
        if self.step < 1 or not 0 < self.fps < math.inf:
            raise InputError(f"Need step >= 1 and fps > 0, not {self.step}, {self.fps}")


@dataclass(frozen=True)
class Footage:
    """One input.

    Attributes:
        name: The folder that its results go to, relative to the output folder.
        path: The video or photo, or the folder of ``files``.
        files: The images in order; none for a video.
        stills: The images are unrelated photos.
    """

    name: Path
    path: Path
    files: list[Path] = field(default_factory=list, repr=False)
    stills: bool = False

    def signature(self) -> list[int]:
        """Changes when the files do."""
        stats = [file.stat() for file in self.files or [self.path] if file.exists()]
        return [sum(s.st_size for s in stats), sum(s.st_mtime_ns for s in stats)]

    def expected_frames(self, choice: FrameChoice) -> int | None:
        """An estimate, for progress bars."""
        count, period = len(self.files), 1 / choice.fps
        if not self.files:
            reader = VideoReader(self.path)
            count, period = reader.expected_frames, reader.period
        last = count if choice.end is None else min(count, choice.end / period)
        return max(math.ceil((last - choice.start / period) / choice.step), 0) or None

    def frames(self, choice: FrameChoice) -> Iterator[SourceFrame]:
        """Yield every readable chosen frame, then raise if any was not readable."""
        faults, taken = [], 0
        listed = self._images(choice.fps) if self.files else self._video()
        for number, (name, time, duration, aspect, load) in enumerate(listed):
            if choice.end is not None and time >= choice.end - 1e-6:
                break
            if time < choice.start - 1e-6:
                continue
            taken += 1
            if (taken - 1) % choice.step:
                continue
            try:
                pixels = load()
            except InputError as error:
                faults.append(error)
                continue
            yield SourceFrame(
                number, name, time, duration * choice.step, pixels, aspect
            )
        if faults:
            raise InputError(some(faults, 3))
        if not taken:
            raise InputError(f"{self.path}: has no frame in that time range")

    def _images(self, fps: float) -> Iterator["_Listed"]:
        stems = Counter(file.stem.casefold() for file in self.files)
        for number, file in enumerate(self.files):
            name = file.stem if stems[file.stem.casefold()] == 1 else file.name
            yield name, number / fps, 1 / fps, Fraction(1), partial(read_frame, file)

    def _video(self) -> Iterator["_Listed"]:
        reader = VideoReader(self.path)
        for number, (time, duration, frame) in enumerate(reader):
            aspect = reader.pixel_aspect ** (-1 if frame.rotation % 180 == 90 else 1)
            yield f"{number:06d}", time, duration, aspect, partial(reader.to_rgb, frame)


# Name, time, duration, pixel aspect, and a way to get the pixels if they are wanted.
_Listed = tuple[str, float, float, Fraction, Callable[[], np.ndarray]]


def find_footage(path: Path, stills: bool | None = None) -> list[Footage]:
    """List the inputs at or under a path, leaving out folders of masks.

    Args:
        path: A video, an image, or a folder.
        stills: Whether folders of images hold photos or a video's frames. By
            default, frames are one numbered series of one size with no camera tag.
    """
    if not path.is_dir():
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        files = [path] if path.suffix.lower() in IMAGE_SUFFIXES else []
        return [Footage(Path(path.stem), path, files, stills=bool(files))]

    found = []
    for folder, names in image_folders(path, IMAGE_SUFFIXES | VIDEO_SUFFIXES).items():
        role, key = role_and_key(folder.relative_to(path))
        is_result = any((f / RECORD).exists() for f in (folder, folder.parent))
        is_result |= (folder / ANNOTATION_RECORD).exists()  # with its review video
        if is_result or role not in ("frames", "unnamed"):
            continue
        images = []
        for file in (folder / name for name in names):
            if file.suffix.lower() in VIDEO_SUFFIXES:
                found.append(Footage(Path(*key, file.stem), file))
            else:
                images.append(file)
        if images:
            own_name = role_and_key(path.resolve())[1][-1]  # "fox" for fox/Imgs
            photos = _are_photos(images) if stills is None else stills
            found.append(Footage(Path(*key or [own_name]), folder, images, photos))
    if not found:
        raise InputError(f"{path}: holds no videos or images")
    # Once results are inside a folder, it is no longer free for the input of its name.
    return sorted(found, key=lambda footage: len(footage.name.parts))


def _are_photos(files: list[Path]) -> bool:
    names = [file.name for file in files]
    benchmark = identify(files[0].parent, names[0])
    if (benchmark and benchmark.stills) or not is_series(names):
        return True
    sizes = set()
    for file in files[:: -(-len(files) // 16)]:
        with suppress(InputError), open_image(file) as image:
            if "exif" in image.info and ExifTags.Base.Make in image.getexif():
                return True
            sizes.add(image.size)
    return len(sizes) > 1
