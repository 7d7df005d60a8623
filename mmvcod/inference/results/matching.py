"""Finding the results that belong to an input's content, or a free folder for them."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields
from functools import cache
from itertools import chain, count
from pathlib import Path

from mmvcod.data.footage import Footage, FrameChoice
from mmvcod.data.results_records import RECORD, namesake_number, results_record
from mmvcod.errors import InputError
from mmvcod.inference.results.content import Files, checksum, hash_files
from mmvcod.inference.results.folder import ResultsFolder
from mmvcod.inference.results.journal import Journal, frame_name, mask_file
from mmvcod.media.records import read_record

_INDEX = (
    ".mmvcod.folders"  # a line for each results folder, with hashes that lead to it
)
_KEPT = 4  # files that stay for each one that is replaced, in one folder's own card
_TRIES = 3  # namesakes with other pixels, after which it is other footage


class ResultsFinder:
    """Gives each input of one run its own folder under ``out``."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._taken: set[Path] = set()
        self._siblings = cache(_folders_by_name)
        self._by_hash: dict[str, list[str]] = defaultdict(list)
        with suppress(OSError, ValueError), (out / _INDEX).open() as index:
            for name, *hashes in map(json.loads, index):
                for each in hashes:
                    self._by_hash[each].append(name)

    def find(self, footage: Footage, settings: dict) -> ResultsFolder:
        """``out/<name>``, or ``<name>-2`` and so on if that holds other footage."""
        base, source = self._out / footage.name, str(footage.path.resolve())
        records = {
            path: record
            for path in self._siblings(base.parent).get(base.name, [])
            if (record := results_record(path)) and path not in self._taken
            if record.get("name", base.name) == base.name
        }
        own = [path for path, record in records.items() if record["source"] == source]
        files = hash_files(footage, [records[path].get("files", {}) for path in own])
        for path in dict.fromkeys([*own, *records]):
            read_record(path / RECORD)  # refuses a newer format
            folder = ResultsFolder(path, footage, files)
            if _holds(folder, is_own=path in own):
                folder.is_latest = all(
                    records[other].get("updated", 0) <= folder.record.get("updated", 0)
                    for other in own
                )
                break
        else:
            folder = ResultsFolder(self._free(base), footage, files)
            self._take_over(folder, settings)
        self._taken.add(folder.path)
        return folder

    def remember(self, folder: ResultsFolder) -> None:
        """Let later runs find these results for the same files under other names."""
        name = folder.path.relative_to(self._out).as_posix()
        ends = folder.hashes[0], folder.hashes[-1]
        if any(name not in self._by_hash.get(each, ()) for each in ends):
            with (self._out / _INDEX).open("a") as index:
                index.write(json.dumps([name, *ends]) + "\n")

    def _free(self, base: Path) -> Path:
        paths = (base.with_name(f"{base.name}-{number}") for number in count(2))
        return next(
            path
            for path in chain([base], paths)
            if path not in self._taken
            and (not path.exists() or (path.is_dir() and not any(path.glob("[!.]*"))))
        )

    def _take_over(self, folder: ResultsFolder, settings: dict) -> None:
        """Copy what was computed for the same files under another name."""
        hashes = set(folder.hashes)
        names = (name for each in folder.hashes for name in self._by_hash.get(each, ()))
        for name in dict.fromkeys(names):
            donor = ResultsFolder(self._out / name, folder.footage, folder.files)
            fits = donor.record.get("is_video") == (not folder.footage.files)
            shared = hashes & _read_hashes(donor) if fits else set()
            if 2 * len(shared) >= len(hashes) and not donor.conflicts(settings):
                folder.copy_from(donor)
                return


def _folders_by_name(parent: Path) -> dict[str, list[Path]]:
    """Each folder under its own name, and ``fox-2`` under ``fox`` too, in order."""
    found = defaultdict(list)
    for path in parent.iterdir() if parent.is_dir() else ():
        for name in {path.name, re.sub(r"-\d+$", "", path.name)}:
            if number := namesake_number(path.name, name):
                found[name].append((number, path))
    return {name: [path for _, path in sorted(each)] for name, each in found.items()}


def _holds(folder: ResultsFolder, is_own: bool) -> bool:
    """Whether a folder's results are of its input. ``is_own``: they have its path."""
    first = next(iter(folder.journal), None)
    if first is None:  # it was stopped before its first frame, so nothing can be lost
        return is_own
    # Release 0.1.0 recorded no kind, but named a video's masks by frame number.
    was_video = folder.record.get(
        "is_video", frame_name(first) == f"{first['frame']:06d}"
    )
    if not folder.footage.files:
        return was_video and _holds_video(folder, is_own)
    return not folder.record.get("is_video") and _holds_images(folder, is_own)


def _holds_video(folder: ResultsFolder, is_own: bool) -> bool:
    """The same bytes, or the same pictures in a file that has grown or been fixed."""
    record, footage = folder.record, folder.footage
    if "files" in record:
        if [each["hash"] for each in record["files"].values()] == folder.hashes:
            return True
    elif is_own and record["signature"] == footage.signature():
        folder.same_frames = len(folder.journal)
        return True
    settings = record["settings"]
    choice = FrameChoice(
        **{f.name: settings.get(f.name, f.default) for f in fields(FrameChoice)}
    )
    same = 0
    pictures: set[int] = set()
    with suppress(InputError):
        frames = chain(*footage.chosen_runs(choice))
        for row, frame in zip(folder.journal, frames, strict=False):
            if row["checksum"] != checksum(frame.read(settings.get("frame_side"))):
                break
            same += 1
            if len(pictures) < 2:
                pictures.add(row["checksum"])
    folder.same_frames = same
    # A run of black frames proves nothing, since any video may begin so.
    if same == len(folder.journal):
        return len(pictures) > 1 or record["signature"][0] == footage.signature()[0]
    was_damaged = record.get("error") if "files" in record else not record["finished"]
    return bool(is_own and was_damaged and len(pictures) > 1)


def _holds_images(folder: ResultsFolder, is_own: bool) -> bool:
    """The same images, or their own folder after some were added or deleted."""
    files = _with_earlier_hashes(folder)
    now = {each["hash"] for each in files.values()}
    if "files" in folder.record:
        before = _read_hashes(folder)
    else:
        before = {
            folder.released_hashes.get(frame_name(row), row["mask"])
            for row in folder.journal
        }
    kept, lost = len(before & now), len(before - now)
    is_edited_card = is_own and (now <= before or kept >= _KEPT * lost)
    folder.files = files
    return bool(kept) and (not lost or is_edited_card)


def _read_hashes(folder: ResultsFolder) -> set[str]:
    """Those of the files that it was made for, less the unreadable ones."""
    failed = {row["hash"] for row in folder.journal if "error" in row}
    return {each["hash"] for each in folder.record["files"].values()} - failed


def _with_earlier_hashes(folder: ResultsFolder) -> Files:
    """The input's files. One whose tags alone have changed keeps its earlier hash."""
    footage, files = folder.footage, dict(folder.files)
    earlier = folder.record.get("files")
    known = {each["hash"] for each in (earlier or {}).values()}
    side, misses = folder.record["settings"].get("frame_side"), 0
    runs = footage.chosen_runs(FrameChoice())
    for file, frame in zip(footage.files, chain(*runs), strict=True):
        entry = files[file.name]
        if entry["hash"] in known or misses >= _TRIES:
            continue
        if not (row := _row_of(folder.journal, frame.name)):
            continue
        is_same = False
        with suppress(InputError):
            is_same = checksum(frame.read(side)) == row["checksum"]
        misses += not is_same
        if is_same and earlier is None:
            folder.released_hashes[frame.name] = entry["hash"]
        elif is_same:
            files[file.name] = entry | {"hash": row["hash"]}
    return files


def _row_of(journal: Journal, name: str) -> dict | None:
    row = journal.get(mask_file(name))
    return row if row and "checksum" in row else None
