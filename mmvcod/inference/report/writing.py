"""Writing the report's four files, and keeping those of another card."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from mmvcod.data.pairing import natural_key
from mmvcod.data.results_records import EARLIER_REPORTS, REPORT_FILES, REPORT_RECORD
from mmvcod.data.table_formats import write_csv
from mmvcod.inference.report.card import Card
from mmvcod.inference.report.megadetector import write_detections
from mmvcod.inference.report.page import BASE, write_page
from mmvcod.inference.results.content import file_hash
from mmvcod.inference.results.files import is_edited
from mmvcod.media.files import printable, write_bytes
from mmvcod.media.records import read_record, write_record


def write_report(card: Card, model: dict) -> None:
    """Write it into ``card.out``, with the ``model``'s entries in its record."""
    card.files.sort(key=lambda row: natural_key(row.name))
    card.events.sort(
        key=lambda e: (
            not e.files[0].captured,
            e.files[0].captured,
            natural_key(e.files[0].name),
        )
    )
    folders = sorted({event.folder.as_posix() for event in card.events})
    _keep_earlier(card, folders)
    writers = (_write_summary, _write_events, write_detections, write_page)
    for name, write in zip(REPORT_FILES, writers, strict=True):
        write(card.out / name, card)
    hashes = {name: file_hash(card.out / name) for name in REPORT_FILES}
    write_record(card.out / REPORT_RECORD, model | dict(folders=folders, files=hashes))


def _keep_earlier(card: Card, folders: list[str]) -> None:
    """Move aside a report on other inputs, and files that are not as we wrote them."""
    record = read_record(card.out / REPORT_RECORD) or {}
    is_other = not set(record.get("folders", ())) <= set(folders)
    hashes = {} if is_other else record.get("files", {})
    kept = [
        name for name in REPORT_FILES if is_edited(card.out / name, hashes.get(name))
    ]
    if not kept:
        return
    places = (card.out / EARLIER_REPORTS / str(number) for number in count(1))
    place = next(each for each in places if not each.exists())
    for name in kept:
        content = (card.out / name).read_bytes()
        moved = BASE.replace("./", "../../").encode()
        write_bytes(place / name, content.replace(BASE.encode(), moved, 1))
    card.notes.append(f"The earlier {', '.join(kept)} went to {place}")


def _write_summary(path: Path, card: Card) -> None:
    headings = (
        *("file", "captured", "event", "present", "confidence", "error"),
        *("status", "camera"),
    )
    rows = (
        [
            *(row.name, row.captured, row.event.name if row.event else ""),
            *(int(row.present), row.confidence, row.error, row.status, row.camera),
        ]
        for row in card.files
    )
    _write_table(path, headings, rows)


def _write_events(path: Path, card: Card) -> None:
    headings = (
        *("event", "camera", "start", "end", "present", "confidence", "kind", "files"),
        *("frames", "frames_seen", "first_seen", "results"),
    )
    rows = (
        [
            *(first.name, first.camera, first.captured),
            "" if event.kind == "video" else event.files[-1].captured,
            *(int(evidence.is_sighting), event.confidence, event.kind),
            *(len(event.files), evidence.frames, evidence.seen),
            evidence.first_seen if event.kind in ("video", "frames") else None,
            event.folder.as_posix(),
        ]
        for event in card.events
        for first, evidence in [(event.files[0], event.evidence)]
    )
    _write_table(path, headings, rows)


def _write_table(path: Path, headings: Sequence[str], rows: Iterable[list]) -> None:
    cells = ([printable(c) if isinstance(c, str) else c for c in row] for row in rows)
    write_csv(path, headings, cells)
