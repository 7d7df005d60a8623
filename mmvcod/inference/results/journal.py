"""A row for each finished frame, on disk, so that a stopped run can go on."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mmvcod.media.files import atomic_path

JOURNAL = ".journal"


class Journal:
    """Rows by their ``mask``. A later line replaces an earlier one, in its place.

    Only each line's offset is kept in memory.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._index()

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[dict]:
        if self._offsets:
            with self._path.open("rb") as file:
                for offset in list(self._offsets.values()):
                    file.seek(offset)
                    yield json.loads(file.readline())

    def get(self, mask: str) -> dict | None:
        if mask not in self._offsets:
            return None
        with self._path.open("rb") as file:
            file.seek(self._offsets[mask])
            return json.loads(file.readline())

    def put(self, row: dict) -> None:
        with self._path.open("ab") as file:
            file.truncate(self._end)  # a kill may have left half a line
            self._offsets[row["mask"]] = self._end
            self._end += file.write(_line(row))

    def rewrite(self, rows: Iterable[dict]) -> None:
        with atomic_path(self._path) as partial, partial.open("wb") as file:
            file.writelines(map(_line, rows))
        self._index()

    def _index(self) -> None:
        self._offsets: dict[str, int] = {}
        self._end = 0
        # Frames from a damaged line onwards are computed again.
        with suppress(OSError, ValueError, KeyError), self._path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n"):
                    self._offsets[_own_file(json.loads(line)["mask"])] = self._end
                    self._end += len(line)


def mask_file(name: str) -> str:
    return f"masks/{name}.png"


def frame_name(row: dict) -> str:
    return row["mask"].removeprefix("masks/").removesuffix(".png")


def _own_file(mask: str) -> str:
    if not mask.startswith("masks/") or mask.count("/") > 1:
        raise ValueError(mask)
    return mask


def _line(row: dict) -> bytes:
    return json.dumps(row).encode() + b"\n"
