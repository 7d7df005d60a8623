"""Loading a super-resolution network from its weights alone."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mmvcod.engine.checkpoints import load_weights, read_weights_file
from mmvcod.engine.devices import find_device
from mmvcod.errors import InputError
from mmvcod.sr.digests import digest_files
from mmvcod.sr.edsr import EDSR


class Network:
    """EDSR or one of spandrel's networks, from RGB uint8 to RGB uint8, in one piece."""

    def __init__(self, path: Path, device: str | None, res_scale: float | None) -> None:
        self.path = path
        weights = _read(path)
        self.content = digest_files([path])  # now, since the file may change later
        self._channels = 3
        model: Any
        if EDSR.fits(weights):
            model = EDSR.shaped_like(weights, res_scale)
            load_weights(model, weights, path)
            self.scale = math.prod(model.steps)
        else:
            model = _from_spandrel(weights, path)
            self.scale, self._channels = model.scale, model.input_channels
        self._device = find_device(device)
        self._model: Callable[[Tensor], Tensor] = model.to(self._device).eval()

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        image = torch.from_numpy(pixels.copy()).to(self._device)
        image = image[None].permute(0, 3, 1, 2) / 255  # (1, 3, H, W)
        # A network for grey images takes each channel in turn.
        parts = [self._model(part) for part in image.split(self._channels, 1)]
        large = torch.cat(parts, 1)[0].permute(1, 2, 0)  # (sH, sW, 3)
        if large.isnan().any():
            raise InputError(f"{self.path}: the network's output is not a number")
        return (large.clamp(0, 1) * 255).round().byte().contiguous().cpu().numpy()


def _read(path: Path) -> dict:
    """The file's content. Unlike a detector's, it may nest under any key."""
    content = read_weights_file(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no state dict")
    return content


def _from_spandrel(weights: dict, path: Path) -> Any:
    if find_spec("spandrel") is None:
        raise InputError(
            f"{path}: networks other than EDSR need spandrel. "
            "In the mmvcod checkout, run: pip install '.[sr]'"
        )
    import spandrel

    try:
        model = spandrel.MAIN_REGISTRY.load(weights)
    except Exception as error:  # each architecture fails in its own way
        raise InputError(
            f"{path}: holds neither EDSR nor a network that spandrel can load "
            f"({type(error).__name__})"
        ) from error
    channels = model.input_channels, model.output_channels
    if model.purpose == "Inpainting" or channels not in ((3, 3), (1, 1)):
        raise InputError(
            f"{path}: this {model.architecture.name} does not turn RGB into RGB"
        )
    return model
