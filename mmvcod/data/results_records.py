"""Recognising the folders that ``predict`` and ``annotate`` have written."""

import json
import re
from contextlib import suppress
from pathlib import Path

from mmvcod.errors import InputError, some

RECORD = "run.json"
ANNOTATION_RECORD = "annotation.json"
REPORT_RECORD = ".mmvcod.report.json"
REPORT_FILES = ("summary.csv", "events.csv", "detections.json", "index.html")
EARLIER_REPORTS = "earlier"
RESULT_FILES = ("overlay.mp4", "frames.csv", "spans.csv")
RESULT_FOLDERS = ("masks", "overlays", "previews", "edited")


def results_record(folder: Path) -> dict | None:
    """One input's ``run.json``. Other programs' files of that name give ``None``."""
    with suppress(OSError, ValueError, AttributeError):
        record = json.loads((folder / RECORD).read_bytes())
        if record.keys() >= {"format_version", "source", "settings"}:
            return record
    return None


def namesake_number(name: str, base: str) -> int | None:
    """1 for ``fox``, 2 for ``fox-2`` and so on, and ``None`` for any other name."""
    match = re.fullmatch(rf"{re.escape(base)}(?:-([2-9]|[1-9]\d+))?", name)
    return int(match[1] or 1) if match else None


def current_results(folder: Path, frames: Path | None = None) -> Path:
    """Of ``fox``, ``fox-2`` and so on, the maps of what a sequence now holds.

    Args:
        folder: The maps found under the sequence's name. Any folder that
            ``predict`` did not write is returned as it is.
        frames: The sequence's folder of frames, or its video.
    """
    first = folder.parent
    if folder.name != "masks" or results_record(first) is None:
        return folder
    latest: dict[str, tuple[int, int, Path]] = {}  # by source
    for other in first.parent.iterdir():
        number = namesake_number(other.name, first.name)
        record = results_record(other) if number else None
        if number and record and (number == 1 or _is_named(record, first.name)):
            rank = record.get("updated", 0), number, other
            latest[record["source"]] = max(latest.get(record["source"], rank), rank)
    source = str(frames.resolve()) if frames else ""
    if source not in latest and len(latest) > 1:
        raise InputError(
            f"{some(sorted(rank[2] for rank in latest.values()))} hold the maps of "
            f"different inputs named {first.name}. Keep the one to score."
        )
    return latest.get(source, max(latest.values()))[2] / "masks"


def _is_named(record: dict, name: str) -> bool:
    """Whether ``fox-2`` holds a second fox, and not an input of that very name."""
    if "name" in record:
        return record["name"] == name
    return not re.search(rf"{re.escape(name)}-\d", record["source"])
