"""Listing image files, and pairing two lists of them by name or frame number."""

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from mmvcod.errors import InputError, some
from mmvcod.media.images import IMAGE_SUFFIXES

_ROLE_SUFFIX = re.compile(r"[-_ .](gt|mask|label|pred|seg)$")
_LAST_NUMBER = re.compile(r"(.*?)(\d+)(\D*)")


def natural_key(name: str) -> tuple[str | int, ...]:
    """Sort ``frame2`` before ``frame10``, and equate ``007`` with ``7``."""
    parts = re.split(r"(\d+)", name.casefold())
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))


def image_folders(
    root: Path, suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> dict[Path, list[str]]:
    """Map every folder under ``root`` that holds images to their names, in order.

    Hidden files and the ``._*`` and ``__MACOSX`` litter of archives are left out.
    """
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")

    def unreadable(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    found = {}
    for parent, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        folder = Path(parent)
        folders[:] = sorted(
            (name for name in folders if not _is_skipped(folder / name)),
            key=natural_key,
        )
        names = [
            name
            for name in files
            if not name.startswith(".") and name[name.rfind(".") :].lower() in suffixes
        ]
        if names:
            found[folder] = sorted(names, key=lambda name: (natural_key(name), name))
    return found


def broken_links(root: Path, suffixes: frozenset[str]) -> list[str]:
    """A message for each link to nothing that may stand for a folder or these files."""
    messages = []
    for parent, folders, files in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if not _is_skipped(Path(parent, name))]
        for name in files:
            suffix = name[name.rfind(".") :].lower() if "." in name else ""
            if name.startswith(".") or (
                suffix[1:].isalpha() and suffix not in suffixes
            ):
                continue
            if not (link := Path(parent, name)).exists():
                messages.append(f"{link}: links to {link.readlink()}, which is gone")
    return messages


def _is_skipped(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "__MACOSX":
        return True
    links_to_ancestor = folder.is_symlink() and any(
        folder.resolve() == parent.resolve() for parent in folder.parents
    )
    return links_to_ancestor


def stem(name: str) -> str:
    return name.rpartition(".")[0]


def pair_names(
    wanted: Sequence[str], offered: Sequence[str], folder: Path
) -> dict[str, str]:
    """Map file names in ``wanted`` to their partners in ``offered``.

    Names pair by stem, whatever their case, zero padding or ``_gt`` ending.
    Where no stem matches and each list is one numbered series, they pair by
    frame number. Position in a list never counts, so a gap shifts nothing.

    Args:
        wanted: File names that look for a partner.
        offered: The file names in ``folder``.
        folder: Named in the error when two files fit the same partner.
    """
    exact = _pair_by(stem, wanted, offered)
    candidates = {**_pair_by(_loose_stem, wanted, offered), **exact}
    if not candidates and is_series(wanted) and is_series(offered):
        candidates = _pair_by(frame_number, wanted, offered)

    # "1.png" belongs to "1.jpg" even where "01.jpg" has no partner.
    taken = {partners[0] for partners in exact.values()}
    pairs = {}
    for name, partners in candidates.items():
        if name not in exact:
            partners = [partner for partner in partners if partner not in taken]
        if len(partners) > 1:
            raise InputError(f"{folder}: {some(partners)} all fit {name}. Keep one.")
        if partners:
            pairs[name] = partners[0]
    for partner, count in Counter(pairs.values()).items():
        if count > 1:
            rivals = some(name for name in pairs if pairs[name] == partner)
            raise InputError(f"{folder / partner}: fits {rivals}. Keep one of those.")
    return pairs


def frame_number(name: str) -> int | None:
    """The last number in a file's stem: 1 for ``scorpion1_001.png``."""
    match = _LAST_NUMBER.fullmatch(stem(name))
    return int(match[2]) if match else None


def _loose_stem(name: str) -> Hashable:
    return natural_key(_ROLE_SUFFIX.sub("", stem(name).casefold()))


def is_series(names: Sequence[str]) -> bool:
    """Whether the numbered names differ only in their last number."""
    matches = [_LAST_NUMBER.fullmatch(stem(name).casefold()) for name in names]
    patterns = {match and (match[1], match[3]) for match in matches}
    return len(patterns - {None}) == 1


def _pair_by(
    key: Callable[[str], Hashable], wanted: Sequence[str], offered: Sequence[str]
) -> dict[str, list[str]]:
    by_key: dict[Hashable, list[str]] = {}
    for name in offered:
        by_key.setdefault(key(name), []).append(name)
    by_key.pop(None, None)
    return {name: found for name in wanted if (found := by_key.get(key(name)))}
