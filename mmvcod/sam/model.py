"""Loading SAM 2 and encoding frames with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from mmvcod.engine.checkpoints import weights_fingerprint
from mmvcod.engine.devices import choose_precision, find_device
from mmvcod.engine.onednn import use_onednn
from mmvcod.errors import InputError, MissingFrameworkError
from mmvcod.sam.fast_layers import speed_up

Features = list[torch.Tensor]  # three levels, each (H*W, 1, C)

DEFAULT_SAM = "facebook/sam2.1-hiera-tiny"
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class View(NamedTuple):
    """How SAM 2 is shown an object. It was trained on whole frames at 1024.

    Attributes:
        side: The crop is resized to a square of this side.
        context: The crop's side, in lengths of the object.
    """

    side: int
    context: float


QUICK = View(384, 2.2)  # for refining, whose rough boxes need room
DETAILED = View(512, 1.6)  # for labels, at twice the time


class Sam:
    """transformers' SAM 2 video model.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.
        view: The crops that it works on.

    Attributes:
        side: Every picture is resized to a square of this side.
        positions: The position encodings, which all frames share.
        quality: The IoU that the model expects of the mask it made last.
    """

    def __init__(
        self, name: str | None = None, device: str | None = None, view: View = QUICK
    ) -> None:
        self.view = view
        self.name = name or DEFAULT_SAM
        self.device = find_device(device)
        self.model = _load(self.name, view.side).to(self.device)
        self._bf16 = choose_precision(self.device) == "bf16"
        if self.device.type == "cpu":
            speed_up(self.model)
            use_onednn(self.model, torch.bfloat16 if self._bf16 else torch.float32)
        self.side: int = self.model.config.image_size
        self.positions: Features = []
        self.quality = 0.0
        # The video model drops this estimate before it returns.
        self.model.mask_decoder.register_forward_hook(
            lambda _, __, output: setattr(self, "quality", float(output[1].max()))
        )

    def fingerprint(self) -> str:
        return weights_fingerprint(self.model)

    @contextmanager
    def running(self) -> Iterator[None]:
        precision = torch.autocast(self.device.type, torch.bfloat16, self._bf16)
        with torch.inference_mode(), precision:
            yield

    def squared(self, pixels: np.ndarray) -> torch.Tensor:
        """``(H, W, C)`` as float ``(1, C, side, side)``."""
        tensor = torch.from_numpy(pixels.astype(np.float32)).to(self.device)
        return functional.interpolate(
            tensor.permute(2, 0, 1)[None], self.side, mode="bilinear", antialias=True
        )

    def encode(self, frame: np.ndarray) -> Features:
        """The features of an RGB uint8 picture, which prompts and tracks can share."""
        pixels = self.squared(frame) / 255
        mean, std = pixels.new_tensor([_MEAN, _STD])[..., None, None]
        with self.running():
            output = self.model.get_image_features((pixels - mean) / std)
        self.positions = output.fpn_position_encoding
        return [level.contiguous() for level in output.fpn_hidden_states]


def _load(name: str, side: int) -> Any:
    if find_spec("transformers") is None:
        raise MissingFrameworkError(
            "SAM 2 needs transformers. "
            "In the mmvcod checkout, run: pip install '.[sam]'"
        )
    from transformers import Sam2VideoConfig, Sam2VideoModel

    try:
        with _quiet():
            loaded: Any = Sam2VideoModel.from_pretrained(
                name,
                config=_smaller(Sam2VideoConfig.from_pretrained(name), side),
                dtype=torch.float32,
                use_safetensors=True,
                output_loading_info=True,
            )
    except Exception as error:  # the hub, safetensors and configs each have their own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"--sam {name}: cannot be loaded ({cause})") from error
    model, report = loaded
    if report["missing_keys"]:
        raise InputError(f"--sam {name}: not a whole SAM 2 video model")
    return model


def _smaller(config: Any, side: int) -> Any:
    """The same network for smaller pictures. No weight depends on the size."""
    side = min(side, config.image_size)
    config.image_size = config.prompt_encoder_config.image_size = side
    config.vision_config.backbone_feature_sizes = [[side // n] * 2 for n in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [side // 16] * 2
    return config


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers has notices about the published configs that no user can act on."""
    from transformers import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
