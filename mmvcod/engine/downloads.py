"""Fetching a weight file once, into the cache that torch or the hub keeps."""

import hashlib
import re
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import torch
from huggingface_hub import hf_hub_download

from mmvcod.engine.checkpoints import read_weights_file
from mmvcod.errors import InputError

_ON_THE_HUB = re.compile(
    r"https://huggingface\.co/([^/]+/[^/]+)/resolve/([^/]+)/([^?]+)"
)


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def download(url: str) -> Path:
    """The cached file of a URL. Only one that reads as weights is kept."""
    if match := _ON_THE_HUB.match(url):
        try:
            return Path(hf_hub_download(match[1], match[3], revision=match[2]))
        except Exception as error:  # the hub's HTTP clients share no base
            raise _failed(url, f"{type(error).__name__}") from error
    # Many authors call their file model.pth, so the name alone is not enough.
    name = PurePosixPath(urlsplit(url).path).name
    name = f"{hashlib.sha256(url.encode()).hexdigest()[:12]}-{name}"
    cached = Path(torch.hub.get_dir(), "checkpoints", name)
    if not cached.is_file():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cached.parent) as folder:
            partial = Path(folder, name)
            try:
                torch.hub.download_url_to_file(url, str(partial))
                read_weights_file(partial)
            except InputError as error:
                raise _failed(url, "it is cut short, or a web page") from error
            except (OSError, HTTPException) as error:
                raise _failed(url, str(error)) from error
            partial.replace(cached)
    return cached


def _failed(url: str, cause: str) -> InputError:
    return InputError(
        f"{url}: cannot be downloaded as weights ({cause}). "
        "Fetch the file in a browser, and give its path."
    )
