"""The work folder: each step's files, and a record of what they were made from.

A step called ``maps/CAMO/original/SINet`` has its files in that folder and its
record in ``cells/maps/CAMO/original/SINet.json``.
"""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mmvcod.errors import InputError
from mmvcod.media.files import write_json
from mmvcod.media.records import claim_folder, read_record, write_record
from mmvcod.sr.digests import digest_files

FORMAT_VERSION = 1
_MARKER = ".mmvcod-study"


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.scratch = root / ".scratch"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder, if it is empty or a study's and no other run has it."""
        marker = self.root / _MARKER
        is_new = read_record(marker, FORMAT_VERSION) is None
        if is_new and self.root.exists() and any(self.root.glob("[!.]*")):
            raise InputError(
                f"{self.root} is not empty and holds no study. "
                "Choose another --work-dir."
            )
        with claim_folder(self.root, "sr study"):
            write_record(marker, {}, FORMAT_VERSION)
            shutil.rmtree(self.scratch, ignore_errors=True)  # left by a killed run
            self.scratch.mkdir(exist_ok=True)
            yield

    def record_file(self, step: str) -> Path:
        return self.root / "cells" / f"{step}.json"

    def log_file(self, step: str) -> Path:
        return self.root / "cells" / f"{step}.log"

    def record(self, step: str) -> dict:
        """The step's ``key``, and its ``value`` once it is finished."""
        with suppress(FileNotFoundError, ValueError):
            return json.loads(self.record_file(step).read_bytes())
        return {"key": None}

    def value(self, step: str, key: object, compute: Callable[[], Any]) -> Any:
        record = self.record(step)
        if record["key"] != key:
            record = {"key": key, "value": compute()}
            write_json(self.record_file(step), record)
        return record["value"]

    def folder(
        self, step: str, key: object, files: list[Path], complete: Callable[[], None]
    ) -> str:
        """Bring the step's folder up to date, and return a hash of its ``files``.

        ``complete`` must write those that are absent, each of them atomically.
        """
        record = self.record(step)
        if record["key"] != key:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.root / step)
        elif "value" in record and all(file.exists() for file in files):
            return record["value"]
        write_json(self.record_file(step), {"key": key})
        complete()
        value = digest_files(files)
        write_json(self.record_file(step), {"key": key, "value": value})
        return value
