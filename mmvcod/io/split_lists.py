"""Reading which sequences a user, or DAVIS, puts in each split."""

from pathlib import Path, PurePosixPath

from mmvcod.errors import InputError
from mmvcod.io.layouts import split_of
from mmvcod.io.tables import NameIndex, name_key, read_rows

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
    column = None
    for position, (_, cells) in enumerate(rows):
        if any(_find(cell, index) for cell in cells):
            break
        if headers := [at for at, cell in enumerate(cells) if is_name_header(cell)]:
            rows, column = rows[position + 1 :], headers[0]  # drops a title too
            break

    listed: dict[str, str | None] = {}
    for line, cells in rows:
        if column is not None and cells[column : column + 1] == [""]:
            raise InputError(f"{path}, line {line}: the name is missing")
        if column is not None and any(map(is_name_header, cells[column : column + 1])):
            continue  # a header repeated on each page
        written = cells if column is None else cells[column : column + 1]
        splits = [split for cell in cells if (split := split_of(cell))]
        filled = [cell for cell in written if cell]
        if len(filled) > 1:  # a row of names, or a name with its split
            filled = [cell for cell in filled if not split_of(cell)]
        for cell in filled:
            name = _find(cell, index)
            if name is None:
                raise InputError(
                    f"{path}, line {line}: the dataset has no sequence '{cell}'. "
                    "If that line is a title, put a header 'sequence' below it."
                )
            split = splits[-1] if splits and sum(map(bool, cells)) > 1 else None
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


def _find(cell: str, index: NameIndex) -> str | None:
    if name := index.find(cell):
        return name
    # DAVIS 2016 lists "/JPEGImages/480p/bear/00000.jpg /Annotations/...".
    path = PurePosixPath(cell.replace("\\", "/").split(" /")[0])
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        return index.find(path.parent.name) or index.find(path.stem)
    return index.find(path.name)
