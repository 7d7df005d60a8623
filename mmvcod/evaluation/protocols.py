"""Which frames the published tables score, and how they average them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mmvcod.data.sequences import Frame, Sequence
from mmvcod.errors import InputError
from mmvcod.evaluation.scores import SCORE_KEYS, Scores

# A maximum is taken at the whole dataset's best threshold, which one image cannot know.
IMAGE_KEYS = tuple(key for key in SCORE_KEYS if not key.endswith("_max"))


@dataclass
class Tally:
    """Running totals for one sequence, so memory does not grow with its frames."""

    total: np.ndarray | float = 0.0
    frames: int = 0
    empty: int = 0
    resized: int = 0
    flicker_total: float = 0.0
    steps: int = 0  # from one frame to the next
    false_alarms: int = 0  # empty frames with a probability above 0.5
    misses: int = 0  # the other frames, with none
    saturated: int = 0  # empty frames whose map reaches 1, as a stretched one does
    images: list[np.ndarray] = field(default_factory=list)  # IMAGE_KEYS of each still

    @classmethod
    def of_frame(cls, scores: Scores, gt: np.ndarray, peak: float) -> "Tally":
        """Take a frame's scores, its mask, and its highest unstretched probability."""
        if gt.any():
            return cls(scores.vector, frames=1, misses=int(peak <= 0.5))
        alarm, saturated = int(peak > 0.5), int(peak == 1)
        return cls(scores.vector, 1, empty=1, false_alarms=alarm, saturated=saturated)

    def __add__(self, other: "Tally") -> "Tally":
        theirs = vars(other)
        return Tally(**{key: own + theirs[key] for key, own in vars(self).items()})

    @property
    def scores(self) -> Scores:
        return Scores(np.asarray(self.total) / self.frames)

    @property
    def flicker(self) -> float | None:
        return self.flicker_total / self.steps if self.steps else None

    @property
    def presence(self) -> dict[str, float]:
        """The rates of false alarms and of misses, if some frames show no animal."""
        if not self.empty:
            return {}
        rates = {"false_alarms": self.false_alarms / self.empty}
        if self.frames > self.empty:
            rates["misses"] = self.misses / (self.frames - self.empty)
        return rates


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

    def frames_of(self, sequence: Sequence) -> list[Frame]:
        """The frames that count. Unrelated images have no end to leave out."""
        dropped = 0 if sequence.stills else self.dropped
        return sequence.labelled[: -dropped or None]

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
