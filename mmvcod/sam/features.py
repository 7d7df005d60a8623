"""Encoding each frame once, without holding many in memory."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.torch import load, save

from mmvcod.sam.model import Features, Sam

_SPARE_DISK = 4 * 2**30  # with less than this free, frames are encoded again instead


class FeatureStore:
    """Holds one frame's features, and parks others (8 MB each) in a nameless file.

    Args:
        sam: The encoder.
        read: Gives the frame at a position.
        uses: How often each position will be asked for, if that is known.
        folder: Where the file goes; by default the system's temporary folder.
    """

    def __init__(
        self,
        sam: Sam,
        read: Callable[[int], np.ndarray],
        uses: Counter[int] | None = None,
        folder: Path | None = None,
    ) -> None:
        self._sam, self._read, self._uses = sam, read, uses
        self._folder = folder or tempfile.gettempdir()
        self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        self._parked: dict[int, tuple[int, int]] = {}  # offset and length
        self._position = -1
        self._features: Features = []

    def __call__(self, position: int) -> Features:
        if position != self._position:
            self._park()
            self._features, self._position = self._fetch(position), position
        if self._uses is not None:
            self._uses[position] -= 1
        return self._features

    def close(self) -> None:
        self._file.close()

    def _fetch(self, position: int) -> Features:
        if position not in self._parked:
            return self._sam.encode(self._read(position))
        offset, length = self._parked[position]
        self._file.seek(offset)
        levels = load(self._file.read(length))
        return [levels[key].to(self._sam.device) for key in sorted(levels)]

    def _park(self) -> None:
        wanted = self._features and (self._uses is None or self._uses[self._position])
        if not wanted or self._position in self._parked:
            return
        if shutil.disk_usage(self._folder).free > _SPARE_DISK:
            data = save({str(at): level for at, level in enumerate(self._features)})
            self._parked[self._position] = self._file.seek(0, 2), self._file.write(data)
