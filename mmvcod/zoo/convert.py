"""Recognising a published weight file from its tensors, and giving them our names."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from mmengine.config import Config

from mmvcod.errors import InputError
from mmvcod.models import methods
from mmvcod.models.key_table import KeyTable, Weights, rename
from mmvcod.zoo.configs import load_config


@dataclass(frozen=True)
class Converted:
    """Published tensors under our names.

    Attributes:
        table: The kind of file that they came from.
        weights: A state dict for the table's config.
        left_out: The other tensors' published names, under the reason for each.
    """

    table: KeyTable
    weights: Weights
    left_out: dict[str, list[str]]

    def config(self) -> Config:
        cfg = load_config(self.table.config)
        cfg.merge_from_dict(dict(self.table.options))
        return cfg


@cache
def key_tables() -> tuple[KeyTable, ...]:
    """The ``TABLES`` of every ``models/methods/<name>/weights.py``."""
    folders = [each.name for each in pkgutil.iter_modules(methods.__path__)]
    modules = [f"{methods.__name__}.{name}.weights" for name in folders]
    return tuple(
        table
        for module in filter(find_spec, modules)
        for table in getattr(import_module(module), "TABLES", ())
    )


def recognise(weights: Weights) -> KeyTable | None:
    return next((table for table in key_tables() if table.recognises(weights)), None)


def unknown_file(source: object, advice: str = "") -> InputError:
    titles = ", ".join(table.title for table in key_tables())
    return InputError(
        f"{source}: not one of the published files that mmvcod reads, which are "
        f"those of {titles}. {advice}".strip()
    )


def convert(files: Mapping[str, Weights]) -> Converted:
    """Convert a published file, together with any others that its model needs.

    Args:
        files: The tensors of each file, by its name for messages.
    """
    parts = {name: _convert_file(name, weights) for name, weights in files.items()}
    name = max(parts, key=lambda name: len(parts[name].table.needs))
    whole = parts.pop(name)
    for prefix, needed in whole.table.needs.items():
        others = [other for other in parts if needed.recognises(files[other])]
        if not others:
            raise InputError(
                f"{name}: {whole.table.title} also needs the weights of "
                f"{needed.title}. Give both files, with a comma between them."
            )
        part = parts.pop(others[0])
        whole.weights.update({prefix + k: v for k, v in part.weights.items()})
        for reason, keys in part.left_out.items():
            whole.left_out.setdefault(reason, []).extend(keys)
    if parts:
        raise InputError(f"{whole.table.title} has no use for {', '.join(parts)}")
    return whole


def _convert_file(source: str, theirs: Weights) -> Converted:
    table = recognise(theirs)
    if table is None:
        raise unknown_file(source)
    try:
        table = table.adapt(table, theirs) if table.adapt else table
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    ours: Weights = {}
    left_out: dict[str, list[str]] = {}
    for key, tensor in theirs.items():
        if reason := table.reason_to_leave(key):
            left_out.setdefault(reason, []).append(key)
        elif (name := rename(key, table.renames)) in ours:
            raise InputError(f"{source}: {key} and another tensor both become {name}")
        else:
            ours[name] = tensor
    return Converted(table, table.finish(ours) if table.finish else ours, left_out)
