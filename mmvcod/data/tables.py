"""Reading the small lists and tables that users type or save from a spreadsheet."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

from mmvcod.errors import InputError, some

_SEPARATORS = ",;\t|"


Row = tuple[int, list[str]]  # its line number, and its trimmed cells


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8'.") from error


def read_rows(path: Path, is_name: Callable[[str], object] | None = None) -> list[Row]:
    """Read a table without its blank rows and ``#`` comments.

    Args:
        path: The file.
        is_name: Whether a cell names something, and so starts no comment.
    """
    lines = read_lines(path)
    # The separator that most lines hold; a title or a name may hold another.
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error
    return [
        (line, cells)
        for line, cells in rows
        if any(cells) and (not _is_comment(cells) or (is_name and is_name(cells[0])))
    ]


def _is_comment(cells: list[str]) -> bool:
    numbers_rows = re.fullmatch(r"#\d*", cells[0]) and any(cells[1:])
    return cells[0].lower().startswith(("#", "sep=")) and not numbers_rows


def name_key(name: str) -> str:
    """A name without what typing and spreadsheets change: case, spacing, padding."""
    words = re.sub(r"[\s_]+", " ", normalize("NFKC", name).casefold()).strip()
    return words.lstrip("0") or "0" if words.isdecimal() else words


class NameIndex:
    """Looks up the dataset's own spelling of a name that a user wrote."""

    def __init__(self, names: list[str]) -> None:
        self._exact = set(names)
        self._loose: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            self._loose.setdefault(name_key(name), []).append(name)

    def find(self, written: str) -> str | None:
        if written in self._exact:
            return written
        # The apostrophe is how a spreadsheet keeps "=x" or "007" as text.
        matches = self._loose.get(name_key(written.removeprefix("'")), [])
        return matches[0] if len(matches) == 1 else None

    def why_not_found(self, written: str) -> str:
        ending = "/" + name_key(written)
        fitting = sorted(n for n in self._exact if f"/{name_key(n)}".endswith(ending))
        if fitting:
            return f"'{written}' could be {some(fitting)}. Write the whole name."
        return f"the dataset has no sequence '{written}'."
