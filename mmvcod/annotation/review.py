"""Which of the model's masks most need a person's look."""

from typing import NamedTuple

import numpy as np

from mmvcod.media.regions import bounding_box

_WORTH_A_LOOK = 0.2
_LISTED = 10


class Sighting(NamedTuple):
    """One object on one frame. ``confidence`` is ``None`` unless a model drew it."""

    area: int
    box: list[float]
    confidence: float | None

    @classmethod
    def of(cls, mask: np.ndarray, confidence: float | None) -> "Sighting":
        return cls(int(np.count_nonzero(mask)), bounding_box(mask), confidence)


class Doubt(NamedTuple):
    level: float  # from 0 to 1
    reason: str


def doubts(frames: list[dict[str, Sighting]]) -> list[Doubt]:
    """Each frame's greatest doubt, from its objects and those on its neighbours."""
    found = []
    for position, sightings in enumerate(frames):
        reasons = [Doubt(0.0, "")]
        for name, seen in sightings.items():
            if seen.confidence is not None:
                reasons.append(Doubt(1 - seen.confidence, f"unsure of {name}"))
                for near in frames[max(position - 1, 0) : position + 2]:
                    reasons += _changes(name, seen, near.get(name, seen))
        found.append(max(reasons, key=lambda doubt: doubt.level))
    return found


def _changes(name: str, seen: Sighting, near: Sighting) -> list[Doubt]:
    small, large = sorted((seen.area, near.area))
    if not small:
        return [Doubt(1.0, f"{name} appears or vanishes")] if large else []
    boxes = np.reshape([seen.box, near.box], (2, 2, 2))  # frame, corner, x and y
    size = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1).max()
    move = np.linalg.norm(boxes[0].mean(axis=0) - boxes[1].mean(axis=0))
    return [
        Doubt(1 - small / large, f"{name} changes size"),
        Doubt(float(move / (move + size)), f"{name} jumps"),
    ]


def shortlist(found: list[Doubt]) -> list[int]:
    """The worst positions, worst first. A correction mends its neighbours too."""
    gap = max(len(found) // (5 * _LISTED), 2)
    chosen: list[int] = []
    for position in sorted(range(len(found)), key=lambda at: -found[at].level):
        if len(chosen) == _LISTED or found[position].level < _WORTH_A_LOOK:
            break
        if all(abs(position - other) > gap for other in chosen):
            chosen.append(position)
    return chosen
