"""Checkpoints as data: read without running code, and checked against the model."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from mmvcod.engine.unpickling import load_as_data
from mmvcod.errors import InputError, some

FORMAT_VERSION = 1


def read_weights_file(path: Path) -> Any:
    """The content of a PyTorch or safetensors file, however it is nested."""
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint")
    read = load_file if path.suffix.lower() == ".safetensors" else load_as_data
    try:
        return read(path)
    except SafetensorError as error:
        raise InputError(f"{path}: damaged ({error})") from error


def read_checkpoint(path: Path | str) -> dict:
    """Read a checkpoint, or a bare state dict, as ``state_dict``, ``meta`` and more."""
    path = Path(path).expanduser()
    content = read_weights_file(path)
    if not isinstance(content, dict) or "state_dict" not in content:
        content = dict(state_dict=content)
    if not isinstance(content.get("meta"), dict):
        content["meta"] = {}
    meta, weights = content["meta"], content["state_dict"]
    meta.pop("config", None)  # MMEngine would run this text on resuming
    record = meta.get("mmvcod", dict(format_version=FORMAT_VERSION))
    version = record.get("format_version") if isinstance(record, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path}: has format {version}, from a newer mmvcod. Upgrade to read it."
        )
    if not isinstance(weights, dict) or not all(map(torch.is_tensor, weights.values())):
        raise InputError(f"{path}: holds no state dict")
    content["state_dict"] = {
        str(key).removeprefix("module."): tensor for key, tensor in weights.items()
    }
    return content


def load_weights(
    model: nn.Module,
    weights: Mapping[str, Tensor],
    source: object,
    partial: bool = False,
) -> list[str]:
    """Load weights that fit the model exactly, and return the keys left out.

    Args:
        model: The model to fill.
        weights: Its state dict.
        source: Named in the error.
        partial: Modules marked ``starts_as_identity`` may be absent as a whole,
            as stage two's are from a stage-one checkpoint.
    """
    if problems := misfits(model, weights, partial):
        details = "; ".join(
            f"{kind}: {some(keys, 3)}" for kind, keys in problems.items()
        )
        raise InputError(f"{source} does not fit this config's model. Keys {details}")
    own = model.state_dict()
    model.load_state_dict(own | dict(weights))
    return [key for key in own if key not in weights]


def misfits(
    model: nn.Module, weights: Mapping[str, Tensor], partial: bool = False
) -> dict[str, list[str]]:
    """The keys that keep weights from loading, by the kind of their fault."""
    own = model.state_dict()
    new_modules = tuple(
        f"{name}."
        for name, module in model.named_modules()
        if partial
        and getattr(module, "starts_as_identity", False)
        and not any(key.startswith(f"{name}.") for key in weights)
    )
    problems = {
        "missing": [
            key
            for key in own
            if key not in weights
            and not key.startswith(new_modules)
            and "num_batches_tracked" not in key
        ],
        "unexpected": [key for key in weights if key not in own],
        "of another shape": [
            key
            for key in own
            if key in weights and weights[key].shape != own[key].shape
        ],
    }
    return {kind: keys for kind, keys in problems.items() if keys}


def weights_fingerprint(model: nn.Module, settings: str = "") -> str:
    digest = hashlib.sha256(settings.encode())
    for tensor in model.state_dict().values():
        digest.update(tensor.cpu().contiguous().numpy())
    return digest.hexdigest()[:16]


def plain(value: Any) -> Any:
    """Copy nested containers using only types that restricted loading accepts."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | range | set):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    return value
