"""Loading a super-resolution network from its weights alone."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mmvcod.engine.checkpoints import read_weights_file
from mmvcod.engine.devices import find_device, without_tf32
from mmvcod.errors import InputError
from mmvcod.sr.digests import digest_files


class Network:
    """One of spandrel's networks or ours, from RGB uint8 to RGB uint8.

    Attributes:
        tiles_itself: It bounds its own memory, and expects the whole image.
    """

    def __init__(self, path: Path, device: str | None, res_scale: float | None) -> None:
        self.path = path
        model = _load(_read(path), path)
        self.content = digest_files([path])  # now, since the file may change later
        self.scale, self._channels = model.scale, model.input_channels
        self.tiles_itself = model.tiling.name == "INTERNAL"
        if res_scale is not None:
            if model.architecture.id != "EDSR":
                raise InputError(
                    f"{path}: res_scale is for EDSR, not {model.architecture.name}"
                )
            model.model.res_scale = res_scale
        self._device = find_device(device)
        self._model: Callable[[Tensor], Tensor] = model.to(self._device).eval()

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        image = torch.from_numpy(pixels.copy()).to(self._device)
        image = image[None].permute(0, 3, 1, 2) / 255  # (1, 3, H, W)
        with without_tf32(self._device):  # so that a study's pixels are the CPU's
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


def _load(weights: dict, path: Path) -> Any:
    if find_spec("spandrel") is None:
        raise InputError(f"{path}: upscalers need spandrel. Run: pip install spandrel")
    import spandrel

    import mmvcod.sr.architectures  # noqa: F401

    try:
        model = spandrel.MAIN_REGISTRY.load(weights)
    except spandrel.UnsupportedModelError:
        raise InputError(
            f"{path}: holds no upscaler that we read. Those are EDSR, ART, CAT and "
            "spandrel's networks, such as ESRGAN, SwinIR and HAT."
        ) from None
    except Exception as error:  # each architecture fails in its own way
        cause = shorten(f"{type(error).__name__}: {error}", 300)
        raise InputError(f"{path}: its network does not load ({cause})") from error
    channels = model.input_channels, model.output_channels
    if model.purpose == "Inpainting" or channels not in ((3, 3), (1, 1)):
        raise InputError(
            f"{path}: this {model.architecture.name} does not turn RGB into RGB"
        )
    return model
