"""One input's results on disk, kept so that an interrupted run can go on.

``run.json`` says whose results they are. ``.journal`` gains a line for each
finished frame, with a checksum of its pixels, and the tables are made from it.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, groupby, islice
from pathlib import Path

import numpy as np

from mmvcod.data.footage import RECORD, Footage, FrameChoice, SourceFrame
from mmvcod.data.table_formats import Cell, write_csv
from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path, write_json

FORMAT_VERSION = 1
_COLUMNS = ("frame", "time", "present", "confidence", "area", "boxes", "mask")


def checksum(frame: SourceFrame) -> int:
    return zlib.crc32(np.ascontiguousarray(frame.pixels[::4]).data)


class ResultsFolder:
    """The folder for one input under one model and one set of options.

    Attributes:
        path: ``out/<name>``, or ``<name>-2`` and so on if that is another input's.
        finished: Everything is already there.
        reusable: How many frames from the start have results that still hold.
    """

    def __init__(
        self,
        out: Path,
        footage: Footage,
        choice: FrameChoice,
        settings: dict,
        overwrite: bool = False,
    ) -> None:
        self._record: dict = {
            "format_version": FORMAT_VERSION,
            "source": str(footage.path.resolve()),
            "signature": footage.signature(),
            "settings": settings,
            "finished": False,
        }
        self.finished, self.reusable = False, 0
        for number in count(1):
            ending = f"-{number}" if number > 1 else ""
            self.path = out / f"{footage.name}{ending}"
            if self._is_ours(footage, choice, overwrite):
                break

    def _is_ours(self, footage: Footage, choice: FrameChoice, overwrite: bool) -> bool:
        try:
            old = json.loads((self.path / RECORD).read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return not self.path.exists() or (
                self.path.is_dir() and not any(self.path.glob("[!.]*"))
            )
        if not isinstance(old, dict) or old.get("source") != self._record["source"]:
            return False
        if overwrite:
            return True
        if old["settings"] != self._record["settings"]:
            new = self._record["settings"]
            changed = [key for key in new if old["settings"].get(key) != new[key]]
            raise InputError(
                f"{self.path} holds results made with another {', '.join(changed)}. "
                "Choose another --out, or replace them with --overwrite."
            )

        unchanged = old["signature"] == self._record["signature"]
        journalled = intact = 0
        for row in self.rows():
            intact += intact == journalled and (self.path / row["mask"]).exists()
            journalled += 1
        if unchanged:
            self.reusable = intact
            files = ("overlay.mp4", "frames.csv", "spans.csv")
            whole = all((self.path / name).exists() for name in files)
            self.finished = old["finished"] and whole and intact == journalled
            return True

        # The path holds something new: the same footage mended or grown, or other
        # footage, as when a camera's next card reuses its file names.
        same = 0
        with suppress(InputError):
            for row, frame in zip(self.rows(), footage.frames(choice), strict=False):
                if row["checksum"] != checksum(frame):
                    break
                same += 1
        self.reusable = min(same, intact)
        return same == journalled or (same > 0 and not old["finished"])

    def rows(self) -> Iterator[dict]:
        """The journal, less a last line that a kill cut short."""
        with suppress(FileNotFoundError), (self.path / ".journal").open() as journal:
            yield from (json.loads(line) for line in journal if line.endswith("\n"))

    def start(self, keep: int) -> None:
        """Claim the folder, and forget all but the first ``keep`` frames."""
        for row in islice(self.rows(), keep, None):
            (self.path / row["mask"]).unlink(missing_ok=True)
        with atomic_path(self.path / ".journal") as partial, partial.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in islice(self.rows(), keep))
        for stale in ("overlay.mp4", "frames.csv", "spans.csv", ".*.overlay.mp4"):
            for file_path in self.path.glob(stale):
                file_path.unlink()
        for folder in ("masks", "overlays") if keep == 0 else ():
            shutil.rmtree(self.path / folder, ignore_errors=True)
        write_json(self.path / RECORD, self._record)

    def add(self, row: dict) -> None:
        """Journal a frame whose mask has been saved."""
        with (self.path / ".journal").open("a") as journal:
            journal.write(json.dumps(row) + "\n")

    def write_tables(self) -> None:
        rows = (row | {"boxes": json.dumps(row["boxes"])} for row in self.rows())
        cells = ([row[column] for column in _COLUMNS] for row in rows)
        write_csv(self.path / "frames.csv", _COLUMNS, cells)
        headings = ("start", "end", "first_frame", "last_frame", "confidence")
        write_csv(self.path / "spans.csv", headings, self.spans())

    def spans(self) -> Iterator[list[Cell]]:
        """Each unbroken run of frames in which something was seen."""
        for present, rows in groupby(self.rows(), key=lambda row: row["present"]):
            if present:
                first = last = next(rows)
                peak = first["confidence"]
                for last in rows:
                    peak = max(peak, last["confidence"])
                end = round(last["time"] + last["duration"], 4)
                yield [first["time"], end, first["frame"], last["frame"], peak]

    def finish(self) -> None:
        write_json(self.path / RECORD, self._record | {"finished": True})
