"""What a study asks of an upscaler or a detector, and the registries of both."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mmengine.registry import Registry

from mmvcod.media.images import read_frame

UPSCALERS = Registry("upscaler", scope="mmvcod")
DETECTORS = Registry("detector", scope="mmvcod")


class GridPosition(NamedTuple):
    """Where in the grid a method runs. The fields are also its placeholders."""

    dataset: str
    upscaler: str
    scale: int


@dataclass(frozen=True)
class Job:
    """One sequence, or one folder of unrelated images, to work on.

    Attributes:
        place: Its cell.
        sequence: Its name in the dataset; empty for a flat dataset.
        alone: The dataset has no other sequence.
        stills: The images are unrelated.
        inputs: PNG files, in order.
        wanted: The stems of the inputs that need a result, in order.
        scratch: A folder for temporary files.
        log: A file for messages.
    """

    place: GridPosition
    sequence: str
    alone: bool
    stills: bool
    inputs: list[Path]
    wanted: list[str]
    scratch: Path
    log: Path

    def frames(self) -> Iterator[np.ndarray]:
        return map(read_frame, self.inputs)


class Method(ABC):
    """Turns a job's images into larger images, or into maps.

    Building one must be cheap and must not need its files: a study builds them
    all to list what is missing.

    Attributes:
        temporal: A frame's result may depend on its neighbours, so an
            interrupted video starts again from its first frame.
        precomputed: The results were made beforehand, not from the job's inputs.
        revision: Raise it when the same weights and settings give other results, so
            that cached ones are made again.
    """

    temporal = True
    precomputed = False
    revision = 0

    def missing(self, places: list[GridPosition]) -> list[str]:
        """A line for each file or program that these cells need and lack."""
        return []

    @abstractmethod
    def key(self, place: GridPosition) -> str:
        """A hash of the weights and settings that decide the cell's results."""

    @abstractmethod
    def run(self, job: Job) -> Iterator[np.ndarray]:
        """Yield a uint8 result for each of ``job.wanted``."""


def absent(*paths: Path) -> list[str]:
    return [f"no {path}" for path in paths if not path.exists()]
