"""One method's scores on one dataset."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmvcod.evaluation.protocols import Protocol, Tally
from mmvcod.evaluation.scores import SCORE_KEYS, Scores

VARIANTS = {
    "maps": "8-bit, at the mask's size, stretched to 0..1 in each frame",
    "mean, max": "over 256 thresholds, after averaging the curves",
    "adp": "at twice the map's mean",
    "bin": "above 0.5",
    "fm": "beta^2 = 0.3",
    "wfm": "beta^2 = 1",
}
RESAMPLES = 2000


class Example(NamedTuple):
    """The files of one frame for the comparison sheet."""

    name: str
    image: Path | None
    mask: Path
    pred: Path


@dataclass
class Result:
    """Totals for each sequence, and the averages that follow from them."""

    method: str
    dataset: str
    protocol: Protocol
    split: str
    backend: str
    tallies: dict[str, Tally]
    attributes: dict[str, list[str]] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    label_maps: bool = False  # the maps number objects, and were read as 0 or 1
    test_sets: dict[str, str] = field(default_factory=dict)  # by sequence, if several

    def by_test_set(self) -> list["Result"]:
        """A result for each benchmark, where the dataset's folder holds several."""
        return [
            replace(
                self,
                dataset=name,
                tallies={
                    sequence: tally
                    for sequence, tally in self.tallies.items()
                    if self.test_sets.get(sequence) == name
                },
                examples=[
                    example
                    for example in self.examples
                    if self.test_sets.get(example.name.rpartition("/")[0]) == name
                ],
                test_sets={},
            )
            for name in dict.fromkeys(map(self.test_sets.get, self.tallies))
            if name
        ] or [self]

    @cached_property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())

    @cached_property
    def overall(self) -> Scores:
        return self.protocol.average(self.tallies.values())

    @property
    def flicker(self) -> float | None:
        """The mean over sequences, or ``None`` for images."""
        known = [t.flicker for t in self.tallies.values() if t.flicker is not None]
        return float(np.mean(known)) if known else None

    def by_attribute(self) -> dict[str, tuple[int, Scores]]:
        """The number of scored sequences with each attribute, and their average."""
        groups = {
            attribute: [self.tallies[name] for name in names if name in self.tallies]
            for attribute, names in self.attributes.items()
        }
        return {
            attribute: (len(tallies), self.protocol.average(tallies))
            for attribute, tallies in groups.items()
            if tallies
        }

    @cached_property
    def intervals(self) -> dict[str, list[float]] | None:
        """95% percentile intervals from resampling sequences, if there are several."""
        tallies = list(self.tallies.values())
        if len(tallies) < 2:
            return None
        even = np.full(len(tallies), 1 / len(tallies))
        draws = np.random.default_rng(0).multinomial(len(tallies), even, RESAMPLES)
        if not self.protocol.by_sequence:
            draws *= [tally.frames for tally in tallies]
        weights = draws / draws.sum(1, keepdims=True)
        means = Scores(weights @ np.stack([tally.scores.vector for tally in tallies]))
        return {
            key: np.percentile(means.values_of(key), [2.5, 97.5]).tolist()
            for key in SCORE_KEYS
        }

    def to_dict(self) -> dict:
        """The content of the JSON report."""
        return {
            "method": self.method,
            "dataset": self.dataset,
            "protocol": self.protocol.name,
            "split": self.split,
            "backend": self.backend,
            "variants": VARIANTS,
            "frames": self.total.frames,
            "empty_frames": self.total.empty,
            "resized_maps": self.total.resized,
            "overall": dict(self.overall),
            "intervals": self.intervals,
            "flicker": self.flicker,
            **self.total.presence,
            "sequences": {
                name: {
                    **tally.scores,
                    "frames": tally.frames,
                    "empty_frames": tally.empty,
                    "flicker": tally.flicker,
                    **tally.presence,
                }
                for name, tally in self.tallies.items()
            },
            "attributes": {
                attribute: {**scores, "sequences": count}
                for attribute, (count, scores) in self.by_attribute().items()
            },
        }
