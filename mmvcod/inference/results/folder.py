"""One input's results on disk, kept so that no frame is computed twice.

``run.json`` says whose results they are, with a hash of each file. ``.journal``
has a row for each finished frame, and the tables are made from it.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from mmvcod.data.footage import Footage, FrameChoice, ListedFrame, SourceFrame
from mmvcod.data.results_records import RECORD, RESULT_FILES, results_record
from mmvcod.errors import InputError, some
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.results.content import (
    Files,
    bytes_hash,
    checksum,
    digest,
    file_hash,
)
from mmvcod.inference.results.files import (
    clear,
    frame_files,
    is_edited,
    overlay_file,
    preview_files,
)
from mmvcod.inference.results.journal import JOURNAL, Journal, frame_name, mask_file
from mmvcod.inference.results.pictures import OVERLAY
from mmvcod.inference.results.plan import RunPlan
from mmvcod.inference.results.tables import TABLES, write_frames, write_spans
from mmvcod.media.capture import video_captured
from mmvcod.media.files import write_bytes
from mmvcod.media.images import encode_image, read_map, resize_to
from mmvcod.media.records import write_record
from mmvcod.media.video_reader import VideoReader


class ResultsFolder:
    """The folder for one input.

    Attributes:
        record: Its ``run.json``; empty for a new folder.
        files: The input's files as they are now.
        is_latest: No other footage from the same path was predicted since.
        same_frames: How many saved frames a video with other bytes still shows.
        released_hashes: By frame name, the images that release 0.1.0 saw too.
    """

    def __init__(self, path: Path, footage: Footage, files: Files) -> None:
        self.path, self.footage, self.files = path, footage, files
        self.record = results_record(path) or {}
        self.journal = Journal(path)
        self.is_latest = True
        self.same_frames: int | None = None
        self.released_hashes: dict[str, str] = {}

    @property
    def hashes(self) -> list[str]:
        return [each["hash"] for each in self.files.values()]

    def rows(self) -> Iterator[dict]:
        """Those of the frames that have masks."""
        return (row for row in self.journal if "error" not in row)

    def conflicts(self, settings: dict) -> list[str]:
        """The settings in which the saved masks differ. The threshold changes none."""
        saved = self.record.get("settings", settings)
        keys = [key for key in settings if key != "threshold"]
        if "files" not in self.record:  # release 0.1.0 never halved frames
            keys = [key for key in keys if key != "frame_side"]
        return [k for k in keys if (saved.get(k) or None) != (settings[k] or None)]

    def has_all_masks(self) -> bool:
        """Whether the same files were read to their end, and no mask has gone."""
        record = self.record
        if not record.get("layout") or len(self.journal) != record["rows"]:
            return False
        is_same = [each["hash"] for each in record["files"].values()] == self.hashes
        masks = {mask_file(path.stem) for path in (self.path / "masks").glob("*.png")}
        return is_same and all(row["mask"] in masks for row in self.rows())

    def is_up_to_date(self, settings: dict) -> bool:
        if not self.is_drawn(settings) or self.record["layout"] != self._layout():
            return False
        files, run = list(RESULT_FILES), None
        for row in self.rows():
            if row["run"] != run:
                files += preview_files(frame_name(row))
            files += [overlay_file(frame_name(row))] * self.footage.photos
            run = row["run"]
        return self.has_all_masks() and all((self.path / f).exists() for f in files)

    def copy_from(self, donor: "ResultsFolder") -> None:
        """Start from the results of the same files, and leave those as they are."""
        files = chain(*(frame_files(frame_name(row)) for row in donor.rows()))
        self.path.mkdir(parents=True, exist_ok=True)
        self.record = donor.record | self.origin()
        self.update()
        for file in chain(files, RESULT_FILES, [JOURNAL]):
            with suppress(FileNotFoundError), (donor.path / file).open("rb") as source:
                (self.path / file).parent.mkdir(exist_ok=True)
                with (self.path / file).open("wb") as target:
                    shutil.copyfileobj(source, target)
        self.journal, self.is_latest = Journal(self.path), False

    def touch(self) -> None:
        """Record where the input now is, when nothing else has changed."""
        now = self.origin() | dict(files=self.files)
        if not self.is_latest or any(self.record.get(k) != now[k] for k in now):
            self.update(**now, updated=time.time_ns())

    def save(
        self, frame: SourceFrame, probability: np.ndarray | None, plan: RunPlan
    ) -> tuple[FrameResult, dict]:
        """Measure and journal a frame, with a new map or else its saved one."""
        file = mask_file(frame.name)
        earlier = self.journal.get(file) or {}
        written = earlier.get("written")
        if probability is None or (earlier and is_edited(self.path / file, written)):
            probability = resize_to(read_map(self.path / file), frame.shape)
        else:
            probability = resize_to(probability, frame.shape)
            content = encode_image(probability, ".png")
            if not earlier:  # a kill may have come between this mask and its row
                clear(self.path, file, bytes_hash(content))
            write_bytes(self.path / file, content)
            written = bytes_hash(content)
        result = FrameResult(probability, self.record["settings"]["threshold"])
        row = {
            **self._place(frame),
            "present": int(result.present),
            "confidence": round(result.confidence, 3),
            "area": result.area,
            "boxes": result.boxes,
            "peaks": [
                round(int(probability[top:bottom, left:right].max()) / 255, 3)
                for left, top, right, bottom in result.boxes
            ],
            "shape": frame.shape,
            "mask": file,
            "written": written,
            "checksum": checksum(frame),
            "run": plan.key,
            **plan.marks.get(frame.name, {}),
        }
        self.journal.put(row)
        return result, row

    def fail(self, frame: ListedFrame, error: InputError, plan: RunPlan) -> None:
        """Journal an image that cannot be read, so that it is not tried again."""
        cause = str(error).removeprefix(f"{self.footage.files[frame.number]}: ")
        row = dict(mask=mask_file(frame.name), frame=frame.number, error=cause)
        self.journal.put(row | plan.marks[frame.name])

    def write_tables(self, choice: FrameChoice) -> None:
        self.journal.rewrite(
            self._in_order(choice) if self.footage.files else self.journal
        )
        written = self.record.get("tables", {})
        for name, write in zip(TABLES, (write_frames, write_spans), strict=True):
            if name in written:
                clear(self.path, name, written[name])
            write(self.path / name, self.rows())
        present = [row["present"] for row in self.rows()]
        self.update(
            tables={name: file_hash(self.path / name) for name in TABLES},
            frames=len(present),
            present=sum(present),
        )

    def finish(self, damage: InputError | None) -> None:
        """Record that the whole input has been read, as far as it can be."""
        footage, video = self.footage, {}
        if not footage.files:
            rate = 1 / VideoReader(footage.path).period
            video = dict(captured=video_captured(footage.path), frame_rate=rate)
        self.update(
            **video,
            error=damage and str(damage).removeprefix(f"{footage.path}: "),
            read=self.hashes[0],
            rows=len(self.journal),
            layout=self._layout(),
            finished=damage is None and self.record["frames"] == len(self.journal),
        )

    def error(self) -> str | None:
        """What was wrong with the input's files, under the names that they now have."""
        if not self.footage.files:
            cause = self.record.get("error")
            return cause and f"{self.footage.path}: {cause}"
        faults = (row for row in self.journal if "error" in row)
        files = self.footage.files
        return some((f"{files[r['frame']]}: {r['error']}" for r in faults), 3) or None

    def origin(self) -> dict:
        footage = self.footage
        return dict(source=str(footage.path.resolve()), name=footage.name.name)

    def _layout(self) -> str:
        """Changes with anything of the input that the tables and pictures show."""
        footage = self.footage
        times = [tag.captured for tag in footage.tags]
        return digest(
            self.hashes, footage.frame_names, footage.runs, footage.photos, times
        )

    def is_drawn(self, settings: dict) -> bool:
        return (
            bool(self.record.get("layout"))
            and self.record["settings"]["threshold"] == settings["threshold"]
            and (self.path / OVERLAY).exists()
        )

    def update(self, **changes: object) -> None:
        self.record |= changes
        write_record(self.path / RECORD, self.record)

    def _in_order(self, choice: FrameChoice) -> Iterator[dict]:
        for frame in chain(*self.footage.chosen_runs(choice)):
            if row := self.journal.get(mask_file(frame.name)):
                yield row | self._place(frame)

    def _place(self, frame: ListedFrame | SourceFrame) -> dict:
        """A photo's time is that since the folder's earliest, if its tags give one."""
        moment: float | None = round(frame.time, 4)
        duration = round(frame.duration, 4)
        if self.footage.photos:
            tag = self.footage.tags[frame.number]
            moment, duration = tag.clock - self._earliest if tag.captured else None, 0
        return dict(frame=frame.number, time=moment, duration=duration)

    @cached_property
    def _earliest(self) -> float:
        return min(tag.clock for tag in self.footage.tags if tag.captured)
