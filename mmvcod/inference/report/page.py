"""The review page: one file that works offline, beside the results' pictures."""

import json
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import quote

from mmvcod.inference.report.card import Card, Event
from mmvcod.inference.results.content import digest
from mmvcod.inference.results.files import preview_files
from mmvcod.inference.results.journal import frame_name
from mmvcod.inference.results.pictures import OVERLAY
from mmvcod.media.files import printable, write_text

BASE = '<base href="./">'  # a page that is moved finds its pictures through this


def write_page(path: Path, card: Card) -> None:
    data = {
        "threshold": card.rule.doubtful,
        "totals": card.totals()[-1],
        "events": [_event(event) for event in card.events],
    }
    parts = {
        name: files(__package__).joinpath(f"page.{name}").read_text(encoding="utf-8")
        for name in ("html", "css", "js")
    }
    text = json.dumps(data).replace("<", "\\u003c")  # no name can end the script
    write_text(
        path, Template(parts.pop("html")).substitute(parts, base=BASE, data=text)
    )


def _event(event: Event) -> dict:
    def link(file: str) -> str:
        return "./" + quote(os.fsencode((event.folder / file).as_posix()))

    first, evidence = event.files[0], event.evidence
    frame, crop = preview_files(frame_name(evidence.first))
    return {
        # Marks stay with the footage when files are added or the card is renamed.
        "key": digest(evidence.first["run"], first.path.name),
        "name": printable(first.name),
        "camera": printable(first.camera),
        "captured": first.captured,
        "kind": event.kind,
        "confidence": event.confidence,
        "present": int(evidence.is_sighting),
        "seen": evidence.seen,
        "frames": evidence.frames,
        "frame": link(frame),
        "crop": link(crop),
        "video": link(OVERLAY),
        "playing": event.playing,
        "firstSeen": (evidence.first_seen or 0) - evidence.first["time"]
        if event.kind == "video" and evidence.seen
        else None,
    }
