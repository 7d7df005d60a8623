"""Reading which sequences show which challenge, as in the paper's Table 4."""

import re
from pathlib import Path

from mmvcod.data.split_lists import is_name_header
from mmvcod.data.tables import NameIndex, Row, read_rows
from mmvcod.errors import InputError

PAPER_ATTRIBUTES = ("Ldm", "CM", "Occ", "M-Obj", "Hunt", "T-Obj")
_OTHER_COLUMNS = {"", "no", "id", "note", "notes", "comment", "comments", "remarks"}
_YES = re.compile(r"1([.,]0*)?(e\+0+)?|x|y|yes|t|true|[✓✔√]")
_NO = re.compile(r"|0([.,]0*)?(e\+0+)?|-|n|no|f|false|[✗✘]")


def read_attributes(path: Path, names: list[str]) -> dict[str, list[str]]:
    """Map each attribute to its sequences.

    Args:
        path: A table with a row for each sequence, and either a column of marks
            for each attribute or one column ``attributes`` that lists them.
        names: The dataset's sequences. Any other name is an error.
    """
    index = NameIndex(names)
    header, rows = _header_and_rows(path, index)
    name_column = next(
        (at for at, cell in enumerate(header) if is_name_header(cell)),
        next(at for at in range(len(header)) if any(cells[at] for _, cells in rows)),
    )
    named = []
    for line, cells in rows:
        name = index.find(cells[name_column])
        if name is None:
            raise InputError(
                f"{path}, line {line}: {index.why_not_found(cells[name_column])}"
            )
        named.append(name)

    groups: dict[str, dict[str, None]] = {}  # dicts as ordered sets
    for column, title in enumerate(header):
        if column == name_column or not title:
            continue
        if _squeezed(title) in ("attribute", "attributes"):
            for name, (_, cells) in zip(named, rows, strict=True):
                # An unquoted list runs on past the last column.
                listed = (
                    cells[column:] if not any(header[column + 1 :]) else [cells[column]]
                )
                for attribute in _listed(" ; ".join(listed)):
                    groups.setdefault(attribute, {})[name] = None
        elif (marks := _marks(path, title, column, rows)) is not None:
            _check_repeats(path, title, named, marks)
            groups[_canonical(title)] = {
                name: None for name, mark in zip(named, marks, strict=True) if mark
            }
    if not groups:
        raise InputError(f"{path}: no column marks an attribute with 1 or 0")
    order = [name for name in PAPER_ATTRIBUTES if name in groups] + sorted(groups)
    return {attribute: list(groups[attribute]) for attribute in order}


def _header_and_rows(path: Path, index: NameIndex) -> tuple[list[str], list[Row]]:
    rows = read_rows(path, index.find)
    for position, (_, header) in enumerate(rows):
        known = any(_canonical(cell) in PAPER_ATTRIBUTES for cell in header)
        if sum(map(bool, header)) > 1 and (known or any(map(is_name_header, header))):
            body = [
                (line, cells + [""] * (len(header) - len(cells)))
                for line, cells in rows[position + 1 :]
                if cells != header
            ]
            if not body:
                raise InputError(f"{path}: has a header but no sequences")
            return header, body
    raise InputError(
        f"{path}: no header such as 'sequence,{','.join(PAPER_ATTRIBUTES)}'"
    )


def _marks(path: Path, title: str, column: int, rows: list[Row]) -> list[bool] | None:
    """A column as yes and no, or ``None`` for a column of notes or numbers."""
    if not _holds_marks(title, [cells[column].casefold() for _, cells in rows]):
        return None
    marks = []
    for line, cells in rows:
        mark = cells[column].casefold()
        if not _is_mark(mark):
            raise InputError(
                f"{path}, line {line}: '{cells[column]}' under {title} is neither "
                "yes (1, x, yes, true) nor no (0, no, false, empty). Correct it, or "
                "remove the column if it is no attribute."
            )
        marks.append(bool(_YES.fullmatch(mark)))
    return marks


def _is_mark(cell: str) -> bool:
    return bool(_YES.fullmatch(cell) or _NO.fullmatch(cell))


def _holds_marks(title: str, cells: list[str]) -> bool:
    """Whether a column is meant as an attribute, even if a cell is in doubt."""
    if _squeezed(title) in _OTHER_COLUMNS:
        return False
    filled = [cell for cell in cells if cell]
    odd = [cell for cell in filled if not _is_mark(cell)]
    if not odd or _canonical(title) in PAPER_ATTRIBUTES:
        return True
    if all(re.fullmatch(r"[\d.,]+", cell) for cell in odd):  # counts include 0 and 1
        return 2 * len(odd) < len(filled)
    is_text = any(len(_squeezed(cell)) > 1 for cell in odd)
    return not is_text or any(cell != "-" and _is_mark(cell) for cell in filled)


def _check_repeats(path: Path, title: str, names: list[str], marks: list[bool]) -> None:
    seen: dict[str, bool] = {}
    for name, mark in zip(names, marks, strict=True):
        if seen.setdefault(name, mark) != mark:
            raise InputError(f"{path}: two rows for '{name}' disagree on {title}")


def _listed(cell: str) -> list[str]:
    attributes = []
    for item in re.split(r"[,;|/+]", cell):
        words = [_canonical(word) for word in item.split()]
        by_spaces = all(word in PAPER_ATTRIBUTES for word in words)
        attributes += words if by_spaces else [_canonical(item.strip())]
    return [name for name in attributes if name.casefold() not in ("-", "none")]


def _squeezed(text: str) -> str:
    return re.sub(r"\W|_", "", text.casefold())


def _canonical(title: str) -> str:
    spellings = {_squeezed(name): name for name in PAPER_ATTRIBUTES}
    return spellings.get(_squeezed(title), title)
