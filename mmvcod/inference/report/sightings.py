"""When the frames of an event amount to a sighting."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from mmvcod.errors import InputError
from mmvcod.inference.results.pictures import rank


@dataclass
class Evidence:
    """What the frames of one event show.

    Attributes:
        first: The row of its first frame.
        best: That of the frame that stands for it.
        frames: How many were looked at.
        seen: How many hold a large enough region.
        first_seen: The time of the first of those, in seconds.
        is_sighting: Whether that is enough.
    """

    first: dict
    best: dict
    frames: int = 0
    seen: int = 0
    first_seen: float | None = None
    is_sighting: bool = False


@dataclass(frozen=True)
class SightingRule:
    """A sighting is more than a speck, in more than one stray frame.

    Attributes:
        threshold: The probability above which a pixel counts as animal.
        min_duration: The seconds for which a video must show it without a break.
            Above 0, that also means two frames, or any two photos of a burst.
        min_area: The percentage of the frame that it must cover.
    """

    threshold: float = 0.5
    min_duration: float = 0.2
    min_area: float = 0.01

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold must lie in 0..1, not {self.threshold}")
        if not 0 <= self.min_duration < math.inf or not 0 <= self.min_area <= 100:
            raise InputError(
                "Need a --min-duration of 0 or more seconds and a --min-area from 0 "
                f"to 100 percent, not {self.min_duration} and {self.min_area}"
            )

    @property
    def doubtful(self) -> float:
        """The highest confidence of what is no sighting: just below the threshold."""
        return max(round(self.threshold - 0.01, 3), 0.0)

    def confidence(self, row: dict, is_sighting: bool) -> float:
        return (
            row["confidence"] if is_sighting else min(row["confidence"], self.doubtful)
        )

    def is_large(self, area: int, row: dict) -> bool:
        return area > 0 and 100 * area >= self.min_area * math.prod(row["shape"])

    def judge(self, rows: Iterable[dict], photos: bool) -> Evidence | None:
        """Weigh an event's frames in order. One that is too short needs them all."""
        evidence, streak, seconds = None, 0, 0.0
        for row in rows:
            evidence = evidence or Evidence(row, row)
            evidence.frames += 1
            evidence.best = max(evidence.best, row, key=rank)
            if self.is_large(row["area"], row):
                if not evidence.seen:
                    evidence.first_seen = row["time"]
                evidence.seen += 1
                streak, seconds = streak + 1, seconds + row["duration"]
                lasts = streak > 1 and (photos or seconds >= self.min_duration - 1e-3)
                evidence.is_sighting |= lasts or not self.min_duration
            elif not photos:
                streak, seconds = 0, 0.0
        if evidence:
            evidence.is_sighting |= evidence.seen == evidence.frames
        return evidence
