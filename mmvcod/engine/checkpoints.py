"""Checkpoints as data: read without running code, and checked against the model."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mmvcod.errors import InputError, some

FORMAT_VERSION = 1


class _Inert:
    """Stands in for any object in a pickle that is not a tensor or plain data."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def read_checkpoint(path: Path | str) -> dict:
    """Read a checkpoint, or a bare state dict, as ``state_dict``, ``meta`` and more.

    Other MMEngine projects pickle their logs beside the weights. Such objects
    come back inert, so their checkpoints open and none of their code runs.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint")
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    except (ValueError, OSError, RuntimeError, pickle.UnpicklingError):
        names = []  # torch's older format cannot be scanned; loading will tell
    stand_ins: list[Any] = [(type("Inert", (_Inert,), {}), name) for name in names]
    try:
        with torch.serialization.safe_globals(stand_ins):
            content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # damaged pickles fail in many ways
        raise InputError(
            f"{path}: damaged, or not a checkpoint of plain weights "
            f"({type(error).__name__})"
        ) from error

    if isinstance(content, dict) and "state_dict" not in content:
        content = dict(state_dict=content)
    weights = content["state_dict"] if isinstance(content, dict) else None
    if not isinstance(weights, dict) or not all(map(torch.is_tensor, weights.values())):
        raise InputError(f"{path}: holds no state dict")
    content["state_dict"] = {
        key.removeprefix("module."): tensor for key, tensor in weights.items()
    }
    meta = content.setdefault("meta", {})
    meta.pop("config", None)  # MMEngine would run this text on resuming
    if meta.get("mmvcod", {}).get("format_version", 0) > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer mmvcod. Upgrade to read it.")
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
    own = model.state_dict()
    new_modules = tuple(
        f"{name}."
        for name, module in model.named_modules()
        if partial
        and getattr(module, "starts_as_identity", False)
        and not any(key.startswith(f"{name}.") for key in weights)
    )
    absent = [key for key in own if key not in weights]
    problems = {
        "missing": [
            key
            for key in absent
            if not key.startswith(new_modules) and "num_batches_tracked" not in key
        ],
        "unexpected": [key for key in weights if key not in own],
        "of another shape": [
            key
            for key in own
            if key in weights and weights[key].shape != own[key].shape
        ],
    }
    if any(problems.values()):
        details = "; ".join(
            f"{kind}: {some(keys, 3)}" for kind, keys in problems.items() if keys
        )
        raise InputError(f"{source} does not fit this config's model. Keys {details}")
    model.load_state_dict(own | dict(weights))
    return absent


def plain(value: Any) -> Any:
    """Copy nested containers using only types that restricted loading accepts."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    return value
