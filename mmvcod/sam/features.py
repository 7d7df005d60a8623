"""Encoding each crop of a frame once, without holding many in memory."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from mmvcod.sam.crops import Crop, Shape
from mmvcod.sam.model import Features, Sam


class FeatureStore:
    """Holds the features of the crops that were asked for last, 2 to 4 MB each.

    Args:
        sam: The encoder.
        read: Gives the frame at a position.
        shape: The frames' height and width.
        capacity: How many crops to hold.
    """

    def __init__(
        self, sam: Sam, read: Callable[[int], np.ndarray], shape: Shape, capacity: int
    ) -> None:
        self.sam, self.shape = sam, shape
        self._read, self._capacity = lru_cache(1)(read), capacity
        self._held: OrderedDict[tuple[int, Crop], Features] = OrderedDict()

    def __call__(self, position: int, crop: Crop) -> Features:
        key = position, crop
        if key not in self._held:
            self._held[key] = self.sam.encode(crop.cut(self._read(position)))
            if len(self._held) > self._capacity:
                self._held.popitem(last=False)
        self._held.move_to_end(key)
        return self._held[key]

    def crops(self, position: int) -> Iterator[Crop]:
        """The crops of a frame that cost nothing more."""
        return (crop for at, crop in self._held if at == position)
