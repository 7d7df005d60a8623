"""The record and the lock that every command keeps in a folder that it writes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mmvcod.errors import InputError
from mmvcod.media.files import write_json

_LOCK = ".mmvcod.lock"
_WRITER = ".mmvcod.json"


@contextmanager
def claim_folder(folder: Path, command: str) -> Iterator[None]:
    """Be the folder's only writer, or raise at once and name the other one.

    The folder is made if needed. The system frees the lock of a killed process.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder}: {_writer_of(folder)} is writing there. "
            "Wait for it to end, or choose another folder."
        ) from None
    with lock:
        write_record(folder / _WRITER, dict(command=command, process=os.getpid()))
        try:
            yield
        finally:
            (folder / _WRITER).unlink(missing_ok=True)


def read_record(path: Path, newest: int = 1) -> dict | None:
    """Read a JSON record of ours, or give ``None`` if the file is absent.

    Args:
        path: The record's file.
        newest: The highest format version that the caller understands.
    """
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["format_version"] > newest
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is damaged, or not mmvcod's") from error
    if is_newer:
        raise InputError(f"{path}: a newer mmvcod wrote it. Upgrade mmvcod.")
    return record


def write_record(path: Path, content: dict, version: int = 1) -> None:
    write_json(path, content | {"format_version": version})


def _writer_of(folder: Path) -> str:
    with suppress(InputError):
        if writer := read_record(folder / _WRITER):
            return f"'mmvcod {writer['command']}' (process {writer['process']})"
    return "another mmvcod command"
