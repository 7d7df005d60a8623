"""A sequence that is being labelled: its frames, its prompts and the model's masks."""

import hashlib
import json
import shutil
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mmvcod.data.footage import ANNOTATION_RECORD, Footage, FrameChoice, find_footage
from mmvcod.data.pairing import frame_number, stem
from mmvcod.errors import InputError
from mmvcod.media.files import write_text
from mmvcod.media.images import read_frame, write_image
from mmvcod.media.records import read_record
from mmvcod.sam.prompts import DEFAULT_OBJECT, Prompt

FORMAT_VERSION = 1


class FrameInfo(NamedTuple):
    """``number`` is what users call the frame: the one in its file's name."""

    image: str
    number: int
    time: float
    duration: float


class Tracked(NamedTuple):
    """A model's mask of one object on one frame. ``key`` sums up what it came from."""

    key: str
    runs: str
    confidence: float


class AnnotationFolder:
    """An existing folder; ``create`` makes one. Frames go by position, from 0.

    Attributes:
        given: The prompts from command lines, by position and then by object.
        sam: The model of the last run.
        detector: The key of the detector's proposals, if there are any.
        main: The object that is meant where none is named.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        record = read_record(path / ANNOTATION_RECORD, FORMAT_VERSION)
        if record is None:
            raise InputError(f"{path}: has no {ANNOTATION_RECORD}")
        self._record = record
        self.frames = [FrameInfo(*row) for row in self._record["frames"]]
        self.shape: tuple[int, int] = tuple(self._record["shape"])
        self.pixel_aspect = Fraction(self._record["pixel_aspect"])
        self.sam: str | None = self._record.get("sam")
        self.detector: str | None = self._record.get("detector")
        self.main: str = self._record.get("main", DEFAULT_OBJECT)
        self.given = {
            int(position): {name: Prompt(**fields) for name, fields in found.items()}
            for position, found in self._record.get("prompts", {}).items()
        }

    @classmethod
    def create(
        cls,
        source: Path,
        out: Path,
        name: str | None = None,
        choice: FrameChoice | None = None,
    ) -> "AnnotationFolder":
        """Put a video's or folder's frames in ``out/name``, if not yet there."""
        footage, *others = find_footage(source, stills=False)
        if others:
            raise InputError(f"{source}: holds several sequences. Give one of them.")
        path = out / (name or footage.name.name)
        record = {"format_version": FORMAT_VERSION, "footage": _identity(footage)}
        if (path / ANNOTATION_RECORD).exists():
            folder = cls(path)
            same_frames = choice is None or choice == FrameChoice(
                **folder._record["choice"]
            )
            if folder._record["footage"] == record["footage"] and same_frames:
                return folder
            raise InputError(
                f"{path}: holds other footage or other frames of it. Choose "
                "another --name, or give that folder as VIDEO to go on with it."
            )
        if any(path.glob("*")):
            raise InputError(f"{path}: is not empty. Choose another --out or --name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=path.parent) as hidden:
            whole = Path(hidden, "sequence")  # it appears with all its frames, or not
            record |= _extract(footage, choice or FrameChoice(), whole / "Imgs")
            write_text(whole / ANNOTATION_RECORD, json.dumps(record))
            whole.replace(path)
        return cls(path)

    def save(self) -> None:
        prompts = {
            position: {name: vars(prompt) for name, prompt in found.items()}
            for position, found in self.given.items()
        }
        self._record |= dict(
            sam=self.sam, detector=self.detector, main=self.main, prompts=prompts
        )
        write_text(self.path / ANNOTATION_RECORD, json.dumps(self._record))

    def read_frame(self, position: int) -> np.ndarray:
        return read_frame(self.path / "Imgs" / self.frames[position].image)

    def mask_path(self, position: int) -> Path:
        return self._file("GT", position, "png")

    def label_path(self, position: int) -> Path:
        return self._file("Imgs", position, "json")

    def tracked(self, position: int) -> dict[str, Tracked]:
        """What models have found on a frame, by object."""
        path = self._file(".tracks", position, "json")
        found = json.loads(path.read_bytes()) if path.exists() else {}
        return {name: Tracked(*fields) for name, fields in found.items()}

    def store(self, position: int, name: str, tracked: Tracked) -> None:
        found = self.tracked(position) | {name: tracked}
        write_text(self._file(".tracks", position, "json"), json.dumps(found))

    def _file(self, folder: str, position: int, suffix: str) -> Path:
        return self.path / folder / f"{stem(self.frames[position].image)}.{suffix}"


def _identity(footage: Footage) -> list:
    """Stays the same when the footage is copied or moved."""
    with (footage.files or [footage.path])[0].open("rb") as file:
        return [footage.signature()[0], hashlib.sha256(file.read(2**20)).hexdigest()]


def _extract(footage: Footage, choice: FrameChoice, folder: Path) -> dict:
    folder.mkdir(parents=True)
    frames, shapes = [], set()
    total = footage.expected_frames(choice)
    for frame in tqdm(footage.frames(choice), "frames", total, False, delay=1):
        file = footage.files[frame.number] if footage.files else None
        shapes.add(frame.pixels.shape[:2])
        if len(shapes) > 1:
            where = file or f"{footage.path}, frame {frame.number}"
            raise InputError(f"{where}: differs in size from the frames before it")
        if file and frame.name != file.stem:
            raise InputError(f"{file}: another frame has the same stem. Keep one.")
        image = file.name if file else f"{frame.name}.jpg"
        if file:
            shutil.copyfile(file, folder / image)
        else:
            write_image(folder / image, frame.pixels)
        frames.append(FrameInfo(image, frame.number, frame.time, frame.duration))
    numbers = [frame_number(info.image) for info in frames]
    if len(set(numbers) - {None}) == len(frames):
        frames = [
            f._replace(number=n or 0) for f, n in zip(frames, numbers, strict=True)
        ]
    aspect = str(frame.pixel_aspect)
    return dict(
        choice=asdict(choice), shape=shapes.pop(), pixel_aspect=aspect, frames=frames
    )
