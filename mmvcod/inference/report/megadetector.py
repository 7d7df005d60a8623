"""Detections in MegaDetector's batch format, which Timelapse opens.

https://lila.science/megadetector-output-format describes it.
"""

import json
from pathlib import Path

import mmvcod
from mmvcod.inference.report.card import Card, FileRow
from mmvcod.inference.report.sightings import SightingRule
from mmvcod.media.files import atomic_path, printable


def write_detections(path: Path, card: Card) -> None:
    head = {
        "info": {
            "format_version": "1.6",
            "detector": f"mmvcod {mmvcod.__version__}",
            "detector_metadata": {
                "megadetector_version": "unknown",
                "typical_detection_threshold": card.rule.threshold,
                "conservative_detection_threshold": card.rule.doubtful,
            },
        },
        "detection_categories": {"1": "animal"},
    }
    entries = (_entry(row, card.rule) for row in card.files if row.status != "skipped")
    with atomic_path(path) as partial, partial.open("w") as file:
        file.write(json.dumps(head).removesuffix("}") + ', "images": [')
        for at, entry in enumerate(entries):  # one by one: videos list every frame
            file.write("," * bool(at) + "\n" + json.dumps(entry))
        file.write("\n]}\n")


def _entry(file: FileRow, rule: SightingRule) -> dict:
    entry: dict = {"file": file.name}
    # The format has no place for both, and an empty list would say "no animal".
    if file.best is None or (file.status == "damaged" and not file.present):
        return entry | {"failure": printable(file.error), "detections": None}
    best = file.best
    detections: list[dict] = []
    height, width = best["shape"]
    for (left, top, right, bottom), peak in zip(
        best["boxes"], best["peaks"], strict=True
    ):
        if rule.is_large((right - left) * (bottom - top), best) or not detections:
            box = (
                left / width,
                top / height,
                (right - left) / width,
                (bottom - top) / height,
            )
            detections.append(
                {
                    "category": "1",
                    "conf": min(peak, file.confidence),
                    "bbox": [int(value * 1e5) / 1e5 for value in box],
                }
            )
    if file.frames is not None:
        entry |= {
            "frame_rate": file.frame_rate,
            "frames_processed": file.frames.tolist(),
        }
        detections = [each | {"frame_number": best["frame"]} for each in detections]
    return entry | {"detections": detections}
