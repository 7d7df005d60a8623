"""Reading which sequences a user, or DAVIS, puts in each split."""

from pathlib import Path, PurePosixPath

from mmvcod.data.layouts import split_of
from mmvcod.data.tables import NameIndex, name_key, read_rows
from mmvcod.errors import InputError

_NAME_HEADERS = {
    *("sequence", "sequences", "sequence name", "seq", "name", "names"),
    *("video", "videos", "video name", "clip", "clips", "image", "images"),
}


def is_name_header(cell: str) -> bool:
    return name_key(cell) in _NAME_HEADERS


def read_list(path: Path, names: list[str]) -> dict[str, str | None]:
    """Map each listed name to the split in its row, if the row has one.

    Args:
        path: One name a row, with or without a header and a split column.
        names: The dataset's names. Any other name in the list is an error.
    """
    index = NameIndex(names)
    rows = read_rows(path)
    header: list[str] = []
    for position, (_, cells) in enumerate(rows):
        if any(_find(cell, index) for cell in cells):
            break
        if any(map(is_name_header, cells)):
            header, rows = cells, rows[position + 1 :]  # drops a title too
            break

    listed: dict[str, str | None] = {}
    for line, cells in rows:
        if cells == header:  # repeated on each page
            continue
        written, split = _names_and_split(cells, header)
        for cell in written:
            name = _find(cell, index)
            if name is None:
                hint = " If that is a title, put the header 'sequence' below it."
                raise InputError(
                    f"{path}, line {line}: the dataset has no sequence '{cell}'."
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


def _names_and_split(
    cells: list[str], header: list[str]
) -> tuple[list[str], str | None]:
    if header:
        column = next(at for at, title in enumerate(header) if is_name_header(title))
        names = cells[column : column + 1] or [""]
        others = cells[:column] + cells[column + 1 :]
        return names, next(filter(None, map(split_of, others)), None)
    filled = [cell for cell in cells if cell]
    if len(filled) == 2:
        for name, other in (filled, filled[::-1]):
            if split := split_of(other):
                return [name], split
    return filled, None


def _find(cell: str, index: NameIndex) -> str | None:
    if name := index.find(cell):
        return name
    # DAVIS 2016 lists "/JPEGImages/480p/bear/00000.jpg /Annotations/...".
    path = PurePosixPath(cell.replace("\\", "/").split(" /")[0])
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        return index.find(path.parent.name) or index.find(path.stem)
    return index.find(path.name)
