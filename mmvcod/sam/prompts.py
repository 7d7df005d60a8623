"""What SAM 2 is told about one object on one frame."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmvcod.errors import InputError

DEFAULT_OBJECT = "animal"


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def to_runs(mask: np.ndarray) -> str:
    """A bool mask as run lengths, row by row, from background to the last change."""
    changes = np.flatnonzero(np.diff(mask.ravel(), prepend=False))
    return " ".join(map(str, np.diff(changes, prepend=0).tolist()))


def from_runs(runs: str, shape: tuple[int, int]) -> np.ndarray:
    lengths = [int(length) for length in runs.split()]
    lengths.append(shape[0] * shape[1] - sum(lengths))
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(shape)


@dataclass
class Prompt:
    """A mask, or else a box, clicks or both, in the frame's pixels.

    Attributes:
        runs: The mask, from ``to_runs``. An empty one says "not in this frame".
        box: Left, top, right, bottom.
        clicks: x, y, and 1 on the object or 0 off it.
    """

    runs: str | None = None
    box: list[float] | None = None
    clicks: list[list[float]] | None = None

    @property
    def absent(self) -> bool:
        return self.runs == ""

    def check(self, where: object) -> None:
        if self.clicks and not self.box and not any(on for *_, on in self.clicks):
            raise InputError(
                f"{where}: has only clicks off the object. Add a box, or a click on it."
            )
