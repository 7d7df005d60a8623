"""Knowing files and frames by their content, whatever their names and times."""

import hashlib
import json
import zlib
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmvcod.data.footage import Footage, SourceFrame

Files = dict[str, dict[str, str]]  # by name, a file's "stamp" and "hash"
_CHUNK = 2**20


def digest(*values: object) -> str:
    return bytes_hash(json.dumps(values, default=str).encode())


def bytes_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def file_hash(path: Path) -> str:
    """Empty for a file that cannot be read."""
    hashed = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                hashed.update(chunk)
    except OSError:
        return ""
    return hashed.hexdigest()[:20]


def stamp(path: Path) -> str:
    """Changes when the file does: unlike its other times, ctime cannot be set."""
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def hash_files(footage: Footage, earlier: list[Files]) -> Files:
    """Hash the input's files, except those that an ``earlier`` stamp vouches for."""
    files = {}
    paths = footage.files or [footage.path]
    for path in tqdm(paths, "hashing", leave=False, unit="file", delay=1):
        now = stamp(path)
        entries = (each.get(path.name, {}) for each in earlier)
        known = next((e["hash"] for e in entries if e.get("stamp") == now), "")
        files[path.name] = dict(stamp=now, hash=known or file_hash(path))
    return files


def checksum(frame: SourceFrame) -> int:
    return zlib.crc32(np.ascontiguousarray(frame.pixels[::4]).data)
