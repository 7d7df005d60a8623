"""Upscalers that run in this process, a frame at a time."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from mmvcod.errors import InputError
from mmvcod.sr.digests import digest
from mmvcod.sr.methods import UPSCALERS, GridPosition, Job, Method, absent
from mmvcod.sr.networks import Network
from mmvcod.sr.resize import enlarge
from mmvcod.sr.tiling import in_tiles

_TILE = 256


class Upscaler(Method):
    """A callable from RGB uint8, ``(H, W, 3)``, to the same at ``scale`` times."""

    temporal = False
    scale: int

    @abstractmethod
    def __call__(self, pixels: np.ndarray) -> np.ndarray: ...

    def fingerprint(self) -> str:
        """A hash of the weights and settings."""
        return digest(type(self).__name__, self.scale)

    def key(self, place: GridPosition) -> str:
        if self.scale != place.scale:
            raise InputError(f"It enlarges x{self.scale}; the study is x{place.scale}")
        return self.fingerprint()

    def run(self, job: Job) -> Iterator[np.ndarray]:
        return map(self, job.frames())


@UPSCALERS.register_module()
class Bicubic(Upscaler):
    """MATLAB's bicubic enlargement: the control that a network has to beat."""

    def __init__(self, scale: int = 4) -> None:
        self.scale = scale

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return enlarge(pixels, self.scale)


@UPSCALERS.register_module()
class Nearest(Upscaler):
    """Repeats each pixel, which shows a detector the small image as it is."""

    def __init__(self, scale: int = 4) -> None:
        self.scale = scale

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return pixels.repeat(self.scale, 0).repeat(self.scale, 1)


@UPSCALERS.register_module()
class Checkpoint(Upscaler):
    """EDSR, ART, CAT or any network that spandrel loads, told apart by its weights.

    Args:
        weights: A PyTorch or safetensors file.
        tile: The side of the largest piece that the network sees at once, in
            input pixels. It bounds the memory. By default it is 256, except that
            ART makes its own tiles, as its authors' test does.
        overlap: The input pixels that neighbouring tiles share. Multiples of 16,
            for both, keep a transformer's windows where the whole image has them.
        res_scale: EDSR's, where it is not that of the official models.
        device: By default a GPU if there is one.
    """

    def __init__(
        self,
        weights: str | Path,
        tile: int | None = None,
        overlap: int = 48,
        res_scale: float | None = None,
        device: str | None = None,
    ) -> None:
        side = _TILE if tile is None else tile
        if not 0 <= overlap < side:
            raise InputError(f"Need 0 <= overlap < tile, not {overlap} and {side}")
        self.weights = Path(weights).expanduser()
        self._tile, self.overlap = tile, overlap
        self.res_scale, self.device = res_scale, device

    @cached_property
    def network(self) -> Network:
        return Network(self.weights, self.device, self.res_scale)

    @property
    def scale(self) -> int:  # type: ignore[override]
        return self.network.scale

    @property
    def tile(self) -> int | None:
        return self._tile or (None if self.network.tiles_itself else _TILE)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if self.tile is None:
            return self.network(pixels)
        return in_tiles(self.network, pixels, self.scale, self.tile, self.overlap)

    def fingerprint(self) -> str:
        return digest(self.network.content, self.tile, self.overlap, self.res_scale)

    def missing(self, places: list[GridPosition]) -> list[str]:
        return absent(self.weights)
