"""Reading which sequences a user, or DAVIS, puts in each split."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mmvcod.data.split_names import split_word
from mmvcod.data.tables import NameIndex, Row, name_key, read_rows
from mmvcod.errors import InputError, some

_NAME_HEADERS = {
    *("sequence", "sequences", "sequence name", "seq", "name", "names"),
    *("video", "videos", "video name", "clip", "clips", "image", "images"),
}

_Entry = tuple[int, list[str], str | None]  # a line, its names and their split


def is_name_header(cell: str) -> bool:
    return name_key(cell) in _NAME_HEADERS


def read_list(path: Path, names: list[str]) -> dict[str, str | None]:
    """Map each listed name to the split in its row, if the row has one.

    Args:
        path: One name a row, with or without a header and a split column.
        names: The dataset's names. Any other name in the list is an error.
    """
    index = NameIndex(names)
    rows = read_rows(path, index.find)
    header: list[str] = []
    for position, (_, cells) in enumerate(rows):
        if any(_find(cell, index) for cell in cells):
            break
        if any(map(is_name_header, cells)):
            header, rows = cells, rows[position + 1 :]  # drops a title too
            break

    rows = [row for row in rows if row[1] != header]  # repeated on each page
    entries = _by_column(path, header, rows) if header else map(_by_content, rows)
    listed: dict[str, str | None] = {}
    for line, written, split in entries:
        for cell in written:
            name = _find(cell, index)
            if name is None:
                hint = " If that is a title, put the header 'sequence' below it."
                raise InputError(
                    f"{path}, line {line}: {index.why_not_found(cell)}"
                    + ("" if header or listed else hint)
                )
            if listed.setdefault(name, split) != split:
                raise InputError(f"{path}, line {line}: '{name}' is in two splits")
    if not listed:
        raise InputError(f"{path}: lists no sequence")
    return listed


def read_splits(path: Path, names: list[str]) -> dict[str, str]:
    """Map names to splits, from a folder of lists or a table with a split column."""
    if not path.is_dir():
        listed = read_list(path, names)
        for name, split in listed.items():
            if split is None:
                raise InputError(f"{path}: '{name}' has no split: train, val or test")
        return {name: split for name, split in listed.items() if split}

    assigned: dict[str, str] = {}
    for file in list_files(path):
        split = file.stem.lower()
        for name in read_list(file, names):
            if assigned.setdefault(name, split) != split:
                raise InputError(f"{file}: '{name}' is also in {assigned[name]}")
    if not assigned:
        raise InputError(f"{path}: holds no train.txt, val.txt or test.txt")
    return assigned


def list_files(folder: Path) -> list[Path]:
    """The ``train``, ``val`` and ``test`` lists directly in a folder."""
    return sorted(
        file
        for file in folder.glob("*")
        if file.stem.lower() in ("train", "val", "test")
        and file.suffix.lower() in (".txt", ".csv", ".tsv")
    )


def own_lists(root: Path) -> Path | None:
    """The folder of split lists that came with a dataset, as DAVIS lays it out."""
    for top in (root, root / "DAVIS"):
        for version in ("2017", "2016", "480p", ""):
            if list_files(top / "ImageSets" / version):
                return top / "ImageSets" / version
    return None


def _by_column(path: Path, header: list[str], rows: list[Row]) -> Iterator[_Entry]:
    width = max([len(header), *(len(cells) for _, cells in rows)])
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    names = next(at for at, title in enumerate(header) if is_name_header(title))
    columns = [at for at, title in enumerate(header) if name_key(title) == "split"] or [
        at
        for at in range(width)
        if at != names and _mostly_splits([cells[at] for _, cells in rows])
    ]
    if len(columns) > 1:
        raise InputError(
            f"{path}: columns {some(at + 1 for at in columns)} could each give the "
            "split. Head only the right one 'split'."
        )
    for line, cells in rows:
        written = cells[columns[0]] if columns else ""
        if written and not split_word(written):
            raise InputError(
                f"{path}, line {line}: the split '{written}' is not train, val or test"
            )
        yield line, [cells[names]], split_word(written)


def _mostly_splits(cells: list[str]) -> bool:
    return 2 * sum(bool(split_word(cell)) for cell in cells) > sum(map(bool, cells))


def _by_content(row: Row) -> _Entry:
    line, filled = row[0], [cell for cell in row[1] if cell]
    if len(filled) == 2:
        for name, other in (filled, filled[::-1]):
            if split := split_word(other):
                return line, [name], split
    return line, filled, None


def _find(cell: str, index: NameIndex) -> str | None:
    if name := index.find(cell):
        return name
    # DAVIS 2016 lists "/JPEGImages/480p/bear/00000.jpg /Annotations/...".
    path = PurePosixPath(cell.replace("\\", "/").split(" /")[0])
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        return index.find(path.parent.name) or index.find(path.stem)
    return index.find(path.name)
