"""Which frames the published tables score, and how they average them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mmvcod.errors import InputError
from mmvcod.evaluation.scores import Scores


@dataclass
class Tally:
    """Running totals for one sequence, so memory does not grow with its frames."""

    total: np.ndarray | float = 0.0
    frames: int = 0
    empty: int = 0
    resized: int = 0
    flicker_total: float = 0.0
    steps: int = 0  # from one frame to the next

    @classmethod
    def of_frame(cls, scores: Scores, gt: np.ndarray) -> "Tally":
        return cls(scores.vector, frames=1, empty=int(not gt.any()))

    def __add__(self, other: "Tally") -> "Tally":
        theirs = vars(other)
        return Tally(**{key: own + theirs[key] for key, own in vars(self).items()})

    @property
    def scores(self) -> Scores:
        return Scores(np.asarray(self.total) / self.frames)

    @property
    def flicker(self) -> float | None:
        return self.flicker_total / self.steps if self.steps else None


@dataclass(frozen=True)
class Protocol:
    """A way of scoring a dataset.

    Attributes:
        name: Its name in configs, on the command line and in reports.
        dropped: How many labelled frames are left out at each sequence's end.
        by_sequence: Sequences weigh the same, whatever their length.
        description: The same in words.
    """

    name: str
    dropped: int
    by_sequence: bool
    description: str

    def average(self, tallies: Iterable[Tally]) -> Scores:
        if self.by_sequence:
            return Scores.mean(tally.scores for tally in tallies)
        return sum(tallies, Tally()).scores


_BY_SEQUENCE = "averaged within each sequence, then over sequences"
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("video", 0, True, f"every labelled frame, {_BY_SEQUENCE}"),
        Protocol(
            "moca", 2, True, f"all but the last two labelled frames, {_BY_SEQUENCE}"
        ),
        Protocol("image", 0, False, "every image, averaged over images"),
    )
}


def get_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise InputError(f"No protocol '{name}'. Choose from {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]
