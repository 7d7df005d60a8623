"""A public foundation model as a backbone that is never trained or saved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from mmseg.registry import MODELS
from safetensors.torch import load_file
from torch import Tensor, nn

from mmvcod.errors import InputError

_FILE = "model.safetensors"
_FOLDER: ContextVar[str | Path | None] = ContextVar("encoder_folder", default=None)


@contextmanager
def encoder_folder(folder: str | Path | None) -> Iterator[None]:
    """Have the encoders that are built meanwhile read their weights from a folder."""
    token = _FOLDER.set(folder)
    try:
        yield
    finally:
        _FOLDER.reset(token)


@MODELS.register_module()
class FrozenEncoder(nn.Module):
    """One of timm's vision transformers, giving one map of patch features.

    Its weights are read when it is built, and stay out of checkpoints.

    Args:
        model_name: A timm model with its tag, which names it on the Hugging Face hub.
        out_indices: The blocks whose outputs are joined along the channels.
        load_weights: Without it the weights are random, for tests.
        **kwargs: For ``timm.create_model``.
    """

    def __init__(
        self,
        model_name: str,
        out_indices: Sequence[int] = (-1,),
        load_weights: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        if not timm.is_model(model_name):
            raise InputError(f"timm has no model '{model_name}'")
        self.out_indices = list(out_indices)
        self.model: Any = timm.create_model(model_name, dynamic_img_size=True, **kwargs)
        if load_weights:
            self._load(model_name, _FOLDER.get())
        for module in self.model.modules():
            for name, weight in list(module.named_parameters(recurse=False)):
                delattr(module, name)
                module.register_buffer(name, weight.detach(), persistent=False)

    def _load(self, model_name: str, folder: str | Path | None) -> None:
        repository = f"timm/{model_name}"
        try:
            if folder is None:
                cached = try_to_load_from_cache(repository, _FILE)
                is_cached = isinstance(cached, str)
                file = cached if is_cached else hf_hub_download(repository, _FILE)
            else:
                path = Path(folder).expanduser()
                file = path if path.is_file() else path / _FILE
            self.model.load_state_dict(load_file(str(file)))
        except Exception as error:  # the hub, safetensors and torch share no base
            cause = str(error).strip().partition("\n")[0].rstrip(":. ")
            raise InputError(
                f"Cannot load the encoder {repository} from "
                f"{folder or 'the Hugging Face hub'} ({cause}). To work offline, put "
                f"its {_FILE} in a folder and give that as --encoder."
            ) from error

    def train(self, mode: bool = True) -> "FrozenEncoder":
        return super().train(False)

    def forward(self, x: Tensor) -> tuple[Tensor]:
        patch = self.model.patch_embed.patch_size
        size = [
            max(round(s / p), 1) * p for s, p in zip(x.shape[2:], patch, strict=True)
        ]
        if size != list(x.shape[2:]):
            x = nn.functional.interpolate(x, size, mode="bilinear")
        levels = self.model.forward_intermediates(
            x, self.out_indices, norm=True, intermediates_only=True
        )
        return (torch.cat(levels, dim=1),)
