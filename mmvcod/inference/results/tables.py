"""One input's ``frames.csv`` and ``spans.csv``."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from mmvcod.data.table_formats import Cell, write_csv
from mmvcod.media.files import printable

TABLES = ("frames.csv", "spans.csv")
_NUMBERS = ("frame", "time", "present", "confidence", "area")


def write_frames(path: Path, rows: Iterable[dict]) -> None:
    cells = (
        [
            *(row[column] for column in _NUMBERS),
            json.dumps(row["boxes"]),
            printable(row["mask"]),
        ]
        for row in rows
    )
    write_csv(path, (*_NUMBERS, "boxes", "mask"), cells)


def write_spans(path: Path, rows: Iterable[dict]) -> None:
    headings = ("start", "end", "first_frame", "last_frame", "confidence")
    write_csv(path, headings, _spans(rows))


def _spans(rows: Iterable[dict]) -> Iterator[list[Cell]]:
    """Each unbroken run of frames in which something was seen."""
    for (present, _), span in groupby(rows, lambda r: (r["present"], r.get("run"))):
        if present:
            first = last = next(span)
            peak = first["confidence"]
            for last in span:
                peak = max(peak, last["confidence"])
            is_timed = last["time"] is not None
            end = round(last["time"] + last["duration"], 4) if is_timed else None
            yield [first["time"], end, first["frame"], last["frame"], peak]
