"""What an inferencer needs of the optional steps before and after its model."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np


class Upscaler(Protocol):
    """Enlarges an RGB frame, as ``mmvcod.sr.load_upscaler``'s do."""

    def __call__(self, frame: np.ndarray, /) -> np.ndarray: ...

    def fingerprint(self) -> str: ...


class Refiner(Protocol):
    """Improves the maps of (frame, map) pairs, ``window`` pairs at a time."""

    window: int

    def __call__(
        self, pairs: Iterable[tuple[np.ndarray, np.ndarray]], /
    ) -> Iterator[np.ndarray]: ...

    def fingerprint(self) -> str: ...
