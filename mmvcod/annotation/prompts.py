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


def to_edges(mask: np.ndarray) -> list[int]:
    """The places, row by row, where a bool mask changes. It starts as background."""
    return np.flatnonzero(np.diff(mask.ravel(), prepend=False)).tolist()


def from_edges(edges: list[int], shape: tuple[int, int]) -> np.ndarray:
    lengths = np.diff([0, *edges, shape[0] * shape[1]])
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(shape)


@dataclass
class Prompt:
    """A mask, or else a box, clicks or both, in the frame's pixels.

    Attributes:
        edges: The mask, from ``to_edges``. An empty one says "not in this frame".
        box: Left, top, right, bottom.
        clicks: x, y, and 1 on the object or 0 off it.
    """

    edges: list[int] | None = None
    box: list[float] | None = None
    clicks: list[list[float]] | None = None

    @property
    def absent(self) -> bool:
        return self.edges == []

    def check(self, where: object) -> None:
        if self.clicks and not self.box and not any(on for *_, on in self.clicks):
            raise InputError(
                f"{where}: has only clicks off the object. Add a box, or a click on it."
            )
