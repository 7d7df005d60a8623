"""One method's scores on one dataset."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmvcod.evaluation.protocols import IMAGE_KEYS, Protocol, Tally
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

    @property
    def summary(self) -> dict[str, float | None]:
        return {**self.overall, "flicker": self.flicker, **self.total.presence}

    @property
    def unit(self) -> str:
        return "images" if len(self.total.images) == self.total.frames else "sequences"

    def by_unit(self, key: str) -> np.ndarray | None:
        """One score for each sequence, or for each image where all are unrelated."""
        if self.unit == "images":
            if key not in IMAGE_KEYS:
                return None
            return np.array(self.total.images)[:, IMAGE_KEYS.index(key)]
        if key not in SCORE_KEYS:
            return None
        each = Scores(
            np.stack([tally.scores.vector for tally in self.tallies.values()])
        )
        name, _, reduction = key.partition("_")
        if reduction == "max":  # at one threshold, so that the mean is the table's
            return each.curve(name)[:, self.overall.curve(name).argmax()]
        return each.values_of(key)

    def notes(self) -> list[str]:
        total, source = self.total, f"{self.method} on {self.dataset}"
        lines = [
            f"{self.dataset}: protocol {self.protocol.name} "
            f"({self.protocol.description}); split {self.split}; {total.frames} frames "
            f"scored in {len(self.tallies)} folder(s), {total.empty} with an "
            "empty mask."
        ]
        if total.resized:
            lines.append(f"{source}: {total.resized} maps resized to their masks.")
        if self.label_maps:
            lines.append(
                f"{source}: the maps hold labels, so all above 0 is foreground."
            )
        if total.saturated == total.empty > 0:
            lines.append(
                f"{source}: every map of an empty frame reaches 255. If the maps were "
                "stretched before they were saved, their false alarms mean nothing."
            )
        return lines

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
