"""``torch.load`` for files that may come from anyone, on old and new torch."""

import pickle
import tarfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO
from unittest.mock import patch

import torch
from torch import load as torch_load
from torch import serialization

from mmvcod.errors import InputError

_CAN_SKIP_OBJECTS = hasattr(serialization, "get_unsafe_globals_in_checkpoint")  # 2.6


class _Inert:
    """Stands in for any object in a pickle that is not a tensor or plain data."""

    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def load_as_data(source: str | PathLike | BinaryIO) -> Any:
    """Load tensors and plain data onto the CPU, and run nothing that the file names.

    Other MMEngine projects pickle their logs beside the weights. From torch 2.6
    on such objects come back inert; before it, the file is refused.
    """
    name = source if isinstance(source, str | PathLike) else "A checkpoint"
    with (
        Path(source).open("rb")
        if isinstance(source, str | PathLike)
        else nullcontext(source)
    ) as file:
        try:
            return _load(file)
        except Exception as error:  # damaged pickles fail in many ways
            hint = "" if _CAN_SKIP_OBJECTS else "; torch 2.6 can skip pickled objects"
            raise InputError(
                f"{name}: damaged, or not a checkpoint of plain weights "
                f"({type(error).__name__}{hint})"
            ) from error


@contextmanager
def restricted_torch_load() -> Iterator[None]:
    """Hold other libraries to the same rule. MMEngine itself unpickles freely."""
    with patch("torch.load", lambda f, *args, **kwargs: load_as_data(f)):
        yield


def _load(file: BinaryIO) -> Any:
    # Before torch 2.6, tar archives and TorchScript both got past weights_only.
    if tarfile.is_tarfile(file):
        raise pickle.UnpicklingError("a tar archive")
    file.seek(0)
    with warnings.catch_warnings(), _stand_ins(file):
        warnings.filterwarnings("error", ".*TorchScript")
        return torch_load(file, map_location=torch.device("cpu"), weights_only=True)


@contextmanager
def _stand_ins(file: BinaryIO) -> Iterator[None]:
    """Allow an inert class under each name that the file asks for, and no more."""
    if not _CAN_SKIP_OBJECTS:
        yield
        return
    allowed_by_others = serialization.get_safe_globals()  # MMEngine adds getattr
    serialization.clear_safe_globals()
    try:
        try:
            names = serialization.get_unsafe_globals_in_checkpoint(file)
        except (ValueError, OSError, RuntimeError, pickle.UnpicklingError):
            names = []  # torch's older format cannot be scanned; loading will tell
        file.seek(0)
        inert: list[Any] = [(type("Inert", (_Inert,), {}), name) for name in names]
        with serialization.safe_globals(inert):
            yield
    finally:
        serialization.add_safe_globals(allowed_by_others)
