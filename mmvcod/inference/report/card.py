"""Gathering a row for each file, and the events, from the saved results."""

import os
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mmvcod.data.footage import Footage, counted
from mmvcod.data.listing import LeftOut
from mmvcod.data.results_records import results_record
from mmvcod.errors import some
from mmvcod.inference.outcome import Outcome
from mmvcod.inference.report.sightings import Evidence, SightingRule
from mmvcod.inference.results.journal import Journal, mask_file
from mmvcod.media.capture import video_captured

_CAMERAS_OWN_FOLDER = re.compile(r"DCIM|[1-9]\d\d[A-Z_][A-Z0-9_]{4}")


@dataclass(slots=True)
class FileRow:
    """What became of one file.

    Attributes:
        root: The given input that it is under.
        status: ``ok``, ``damaged`` (some frames were read), ``failed`` or ``skipped``.
        event: The first file of its event.
        best: For its boxes: the journal's row of the photo, or of the best frame.
        frames: The numbers of a video's frames that were looked at.
    """

    path: Path
    root: Path
    status: str
    error: str = ""
    camera: str = ""
    captured: str = ""
    event: "FileRow | None" = None
    present: bool = False
    confidence: float = 0.0
    best: dict | None = None
    frame_rate: float | None = None
    frames: array | None = None
    name: str = ""


@dataclass(slots=True)
class Event:
    """A video, a burst, a series of frames or a lone photo.

    Attributes:
        kind: Which of those it is.
        folder: Its results, relative to the output folder.
        playing: When it starts and ends in the overlay video, in seconds.
    """

    kind: str
    files: list[FileRow]
    evidence: Evidence
    confidence: float
    folder: Path
    playing: tuple[float, float | None]


@dataclass
class Card:
    """All the files of one run. ``roots`` gives the input that each path is under."""

    out: Path
    roots: dict[Path, Path]
    rule: SightingRule
    files: list[FileRow] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_footage(self, footage: Footage, outcome: Outcome) -> None:
        root = self.roots[footage.path]
        camera = _camera(footage.files[0] if footage.files else footage.path, root)
        rows = [
            FileRow(path, root, "failed", camera=camera, captured=tag.captured)
            for path, tag in zip(footage.files, footage.tags, strict=True)
        ] or [FileRow(footage.path, root, "failed", camera=camera)]
        self.files += rows
        if outcome.folder is None:
            for row in rows:
                row.error = str(outcome.error).removeprefix(f"{row.path}: ")
            if not footage.files:
                rows[0].captured = video_captured(footage.path)
        elif footage.files:
            self._add_images(footage, rows, outcome.folder)
        else:
            self._add_video(rows[0], outcome.folder)

    def add_left_out(self, left_out: list[LeftOut]) -> None:
        """Add the last rows, and name them all."""
        for path, reason, failed in left_out:
            status = "failed" if failed else "skipped"
            self.files.append(FileRow(path, self.roots[path], status, reason))
        bases = {
            root: root if root.is_dir() else root.parent
            for root in set(self.roots.values())
        }
        names = [row.path.relative_to(bases[row.root]) for row in self.files]
        if len(set(names)) < len(names):  # two cards with the same file names
            shared = os.path.commonpath([base.resolve() for base in bases.values()])
            above = {
                root: os.path.relpath(bases[root].resolve(), shared) for root in bases
            }
            names = [above[r.root] / n for r, n in zip(self.files, names, strict=True)]
        for row, name in zip(self.files, names, strict=True):
            row.name = name.as_posix()

    @property
    def failures(self) -> int:
        return sum(row.status in ("failed", "damaged") for row in self.files)

    def totals(self) -> list[str]:
        """The lines that end the command."""
        skipped = sum(row.status == "skipped" for row in self.files)
        sightings = sum(event.evidence.is_sighting for event in self.events)
        present = sum(row.present for row in self.files)
        lines = []
        for reason in dict.fromkeys(
            r.error for r in self.files if r.status == "skipped"
        ):
            names = [row.name for row in self.files if row.error == reason]
            lines.append(f"Skipped {len(names)} ({reason}): {some(names)}")
        if self.events:
            lines.append(f"To review them, open {self.out / 'index.html'}")
        files, events = counted(len(self.files), "file"), len(self.events)
        lines.append(
            f"{files}: {present} with an animal, {self.failures} damaged or failed, "
            f"{skipped} skipped. {counted(sightings, 'sighting')} in "
            f"{counted(events, 'event')}."
        )
        return self.notes + lines

    def _add_video(self, file: FileRow, folder: Path) -> None:
        record = results_record(folder) or {}
        file.captured, file.frame_rate = record["captured"], record["frame_rate"]
        file.error = record["error"] or ""
        file.status = "damaged" if file.error else "ok"
        numbers = file.frames = array("I")

        def rows() -> Iterator[dict]:
            for row in Journal(folder):
                numbers.append(row["frame"])
                yield row

        if event := self._add_event("video", [file], rows(), folder, (0, None)):
            file.present, file.confidence = event.evidence.is_sighting, event.confidence
            file.best = _for_boxes(event.evidence.best)

    def _add_images(self, footage: Footage, files: list[FileRow], folder: Path) -> None:
        journal, shown, origin = Journal(folder), 0, None
        if len({tag.camera for tag in footage.tags} - {""}) > 1:
            for file, tag in zip(files, footage.tags, strict=True):
                file.camera += f" ({tag.camera})" * bool(tag.camera)
        for run in footage.runs:
            looked_at = []
            for at in run:
                file, row = files[at], journal.get(mask_file(footage.frame_names[at]))
                if row is None:
                    file.status, file.error = "skipped", "not among the chosen frames"
                elif "error" in row:
                    file.error = row["error"]
                else:
                    file.status = "ok"
                    looked_at.append((file, row))
                    if (pages := footage.tags[at].pages) > 1:
                        file.error = f"only the first of its {pages} pictures was read"
                        self.notes.append(f"{file.path}: {file.error}")
            if not (rows := [row for _, row in looked_at]):
                continue
            if footage.photos:
                kind = "burst" if len(run) > 1 else "photo"
                playing = shown, shown + len(rows)
            else:
                kind, origin = "frames", rows[0]["time"] if origin is None else origin
                end = rows[-1]["time"] + rows[-1]["duration"]
                playing = rows[0]["time"] - origin, end - origin
            shown += len(rows)
            event = self._add_event(
                kind, files[run.start : run.stop], rows, folder, playing
            )
            for file, row in looked_at:
                is_sighting = bool(event and event.evidence.is_sighting)
                file.present = is_sighting and self.rule.is_large(row["area"], row)
                file.confidence = self.rule.confidence(row, file.present)
                file.best = _for_boxes(row)

    def _add_event(
        self,
        kind: str,
        files: list[FileRow],
        rows: Iterable[dict],
        folder: Path,
        playing: tuple[float, float | None],
    ) -> Event | None:
        evidence = self.rule.judge(rows, photos=kind in ("burst", "photo"))
        if evidence is None:
            return None
        for file in files:
            file.event = files[0]
        confidence = self.rule.confidence(evidence.best, evidence.is_sighting)
        relative = folder.relative_to(self.out)
        self.events.append(Event(kind, files, evidence, confidence, relative, playing))
        return self.events[-1]


def _for_boxes(row: dict) -> dict:
    return {key: row[key] for key in ("frame", "boxes", "peaks", "shape")}


def _camera(file: Path, root: Path) -> str:
    """The file's folder, less those that cameras make, such as DCIM/100RECNX."""
    below = file.parent.relative_to(root).parts if file != root else ()
    if names := [part for part in below if not _CAMERAS_OWN_FOLDER.fullmatch(part)]:
        return "/".join(names)
    above = reversed(file.absolute().parent.parts)
    return next(part for part in above if not _CAMERAS_OWN_FOLDER.fullmatch(part))
