"""How a method describes its authors' weight files to the converter."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from timm.models.pvt_v2 import checkpoint_filter_fn
from torch import Tensor

Weights = dict[str, Tensor]
# Rows of (their name, our name), or (their name, our name, renames for the rest).
# Their name is a regular expression for a key's first dotted parts. Ours may use
# its groups, or be a function of the match. A function can stand for all rows.
Renames = Sequence[tuple] | Callable[[str], str]


@dataclass(frozen=True)
class KeyTable:
    """One kind of published file. A method lists its own in ``weights.TABLES``.

    Attributes:
        title: The network's name in messages.
        config: The shipped config whose model takes the tensors.
        marks: Keys that tell this file from every other, each with its shape,
            ``True`` for any shape, or ``False`` if the key must be absent.
        renames: The first row that matches a key renames it.
        unused: The reason for each regular expression of keys that are left out.
        options: Changes to the config, as ``--cfg-options`` names them.
        adapt: Fits the table to a file, where one layout has many sizes.
        finish: Changes the renamed tensors, where a name alone is not enough.
        needs: Other files that complete the model, by the prefix of their keys.
    """

    title: str
    config: str
    marks: Mapping[str, tuple[int, ...] | bool]
    renames: Renames
    unused: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    adapt: Callable[["KeyTable", Weights], "KeyTable"] | None = None
    finish: Callable[[Weights], Weights] | None = None
    needs: Mapping[str, "KeyTable"] = field(default_factory=dict)

    def recognises(self, weights: Weights) -> bool:
        return all(
            (key in weights) == mark
            if isinstance(mark, bool)
            else key in weights and weights[key].shape == mark
            for key, mark in self.marks.items()
        )

    def reason_to_leave(self, key: str) -> str | None:
        reasons = (why for name, why in self.unused.items() if _starts(key, name))
        return next(reasons, None)


def rename(key: str, renames: Renames) -> str:
    """Our name for a key. One that no row matches stays as it is."""
    if callable(renames):
        return renames(key)
    for theirs, ours, *inner in renames:
        if match := _starts(key, theirs):
            start = ours(match) if callable(ours) else match.expand(ours)
            rest = key[match.end() + 1 :]
            rest = rename(rest, inner[0]) if inner else rest
            return ".".join(part for part in (start, rest) if part)
    return key


def numbered(name: str, first: int, step: int = 1) -> Callable[[re.Match], str]:
    """``name.0`` where the match's group is ``first``, ``name.1`` for the next."""
    return lambda match: f"{name}.{(int(match[1]) - first) // step}"


def pvt_v2(key: str) -> str:
    """timm's name for a tensor of the official PVTv2."""
    (renamed,) = checkpoint_filter_fn({key: None}, None)
    return renamed


def _starts(key: str, pattern: str) -> re.Match | None:
    return re.match(rf"(?:{pattern})(?=\.|$)", key)
