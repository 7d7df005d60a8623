"""Writing files so that a reader never sees half of one."""

import errno
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling to write to, and move it to ``path`` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno in OUT_OF_SPACE and not error.filename:
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def printable(text: object) -> str:
    """Text with the bytes of file names that are not UTF-8 spelled out, as \\xe9."""
    return os.fsencode(str(text)).decode(errors="backslashreplace")


def remove_partial_files(folder: Path, suffix: str) -> None:
    """Delete what killed processes had begun to write through ``atomic_path``."""
    for path in folder.glob(f".*{suffix}"):
        if re.match(r"\.\d+\.", path.name):
            path.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")
