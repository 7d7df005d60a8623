"""What the names of folders and sequences say about splits."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mmvcod.data.tables import name_key

_SPLIT = r"(train|val|test)(?:ing|id|idation)?[-_ ]?(dataset|set|split)?(?:_per_sq)?"
_BENCHMARK = r"(?:moca|camo|cod10k|yuv20k|davis)[-_ ](?:[a-z0-9]+[-_ ])?"
# Cameras count files after a few capitals (DSCF0010), and people after a plain word.
_COUNTED_NAME = re.compile(
    r"([A-Z_]{1,4}[- ]?(?=\d{4})"
    r"|(?i:img|dsc[fn]?|pict|rcnx|gopr|mvi|mov|movie|vid|video|clip|seq|sequence"
    r"|scene|shot|take|file|rec|recording)[-_ ]?)"
    r"\d+([-_ ]\d{4,})*(?=[^A-Za-z]*$)"
)


def split_word(text: str) -> str | None:
    """``train``, ``val`` or ``test`` if the text says nothing else, as ``Testing``."""
    match = re.fullmatch(_SPLIT, text.lower())
    return match[1] if match else None


def split_of(folder_name: str) -> str | None:
    """``train``, ``val`` or ``test`` if the folder's name ends in a split."""
    match = re.fullmatch(rf"(?:.*[-_ ])?{_SPLIT}", folder_name.lower())
    return match[1] if match else None


def enclosing_split(folder: Path) -> str | None:
    """The split whose folder this one is, or lies directly in.

    ``field_test`` or ``~/test/birds`` may be any dataset, so such a name counts
    only beside a folder that is named for another split.
    """
    name, above = folder.name.lower(), folder.parent.name.lower()
    if re.fullmatch(rf"({_BENCHMARK})?{_SPLIT}", name) or _has_sibling_split(folder):
        return split_of(name)
    is_published = re.fullmatch(_BENCHMARK + _SPLIT, above) or (
        (match := re.fullmatch(_SPLIT, above)) and match[2]
    )
    return (
        split_of(above) if is_published or _has_sibling_split(folder.parent) else None
    )


def _has_sibling_split(folder: Path) -> bool:
    if own := split_of(folder.name):
        with suppress(PermissionError), os.scandir(folder.parent) as siblings:
            return any(
                split_of(sibling.name) not in (None, own) and sibling.is_dir()
                for sibling in siblings
            )
    return False


def scene_of(name: str) -> str:
    """The scene that a sequence shows, judged by its own folder's name alone.

    ``snow_leopard_4.1`` and ``2024/Snow leopard 5`` are both ``snow leopard``, but
    ``IMG_0010`` and ``IMG_0011`` are two scenes.
    """
    own_name = name.rpartition("/")[2]
    if counted := _COUNTED_NAME.match(own_name):
        return name_key(counted[0])
    return re.sub(r"[-\s.\d]+$", "", name_key(own_name)) or own_name


def shared_names(names: Iterable[str], others: Iterable[str]) -> list[str]:
    """The names that are among ``others``, where ``bee_1`` may be ``2023/bee_1``.

    A sequence's name gains its parent folders once another shares it.
    """
    whole = {name_key(other) for other in others}
    shortened = {ending for other in whole for ending in _endings(other)}
    return [
        name
        for name in names
        if name_key(name) in shortened or not whole.isdisjoint(_endings(name))
    ]


def _endings(name: str) -> list[str]:
    parts = name.split("/")
    return [name_key("/".join(parts[start:])) for start in range(len(parts))]
