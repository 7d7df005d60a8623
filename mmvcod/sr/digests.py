"""Short hashes that tell whether files or settings have changed."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

_BLOCK = 1 << 20


def digest(*settings: object) -> str:
    text = json.dumps(settings, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def digest_files(paths: Iterable[Path]) -> str:
    """A hash of the files' contents in order, whatever their names and dates."""
    hashes = []
    for path in tqdm(list(paths), "hashing", leave=False, delay=2, unit="file"):
        content = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                content.update(block)
        hashes.append(content.hexdigest())
    return digest(hashes)
