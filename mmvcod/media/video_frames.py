"""Reading single frames of a video file by number, for training."""

import gc
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mmvcod.errors import InputError
from mmvcod.media.decord_reader import DecordReader
from mmvcod.media.video_reader import (
    VideoReader,
    open_video,
    to_rgb,
    video_stream,
)

VIDEO_BACKENDS = ("pyav", "decord")
_READ_ON = 30  # up to this many frames ahead, decoding on beats seeking


class FrameAddress(NamedTuple):
    """Where a frame is. It holds no open file, so it can go to any worker."""

    path: Path
    number: int
    total: int
    pts: int | None  # None where the file's timestamps cannot guide a seek
    backend: str


@lru_cache(maxsize=1024)
def _timestamps(path: Path, modified: int) -> list[int | None]:
    # Headers miscount trimmed and variable-rate files, so the frames are decoded.
    stamps = [frame.pts for _, _, frame in VideoReader(path)]
    with open_video(path) as container:
        guessed = container.format.name == "avi"  # it stores no display times
    known = [stamp for stamp in stamps if stamp is not None]
    if guessed or len(known) < len(stamps) or any(a >= b for a, b in pairwise(known)):
        return [None] * len(stamps)
    return stamps


def index_video(path: Path, backend: str = "pyav") -> list[FrameAddress]:
    """The address of each frame that a player shows."""
    if backend not in VIDEO_BACKENDS:
        raise InputError(f"video_backend is pyav or decord, not '{backend}'")
    stamps = _timestamps(path, path.stat().st_mtime_ns)
    return [
        FrameAddress(path, number, len(stamps), pts, backend)
        for number, pts in enumerate(stamps)
    ]


def read_video_frame(address: FrameAddress) -> np.ndarray:
    """Read a frame as upright RGB uint8. Each process opens readers of its own."""
    modified = address.path.stat().st_mtime_ns
    reader = _READERS[os.getpid()](address.path, address.backend, modified)
    if isinstance(reader, DecordReader):
        return reader.read(address.number, address.total)
    return reader.read(address)


def _open(path: Path, backend: str, modified: int) -> "_PyAVReader | DecordReader":
    return _PyAVReader(path) if backend == "pyav" else DecordReader(path)


# A forked worker must not even close its parent's readers: it would wait forever
# for their threads, which it does not have.
_READERS: dict[int, Any] = defaultdict(lambda: lru_cache(maxsize=2)(_open))
if hasattr(os, "register_at_fork"):  # nor may it be the one to collect used decoders
    os.register_at_fork(after_in_child=gc.freeze)


class _PyAVReader:
    _frame: av.VideoFrame | None  # the last one decoded, and its number
    _number: int

    def __init__(self, path: Path) -> None:
        self._path = path
        self._converter = VideoReformatter()
        self._restart()

    def read(self, address: FrameAddress) -> np.ndarray:
        ahead = address.number - self._number
        if address.pts is not None and not 0 <= ahead <= _READ_ON:
            self._container.seek(address.pts, stream=self._stream)
            self._frames = self._decode()
            reached = (f for f in self._frames if f.pts is None or f.pts >= address.pts)
            self._frame, self._number = next(reached, None), address.number
            if self._frame is None or self._frame.pts != address.pts:
                self._restart()  # seeking in a transport stream can overshoot
        elif ahead < 0:
            self._restart()
        while self._number < address.number:
            self._frame, self._number = next(self._frames, None), self._number + 1
        if self._frame is None or address.pts not in (None, self._frame.pts):
            raise InputError(
                f"{self._path}: frame {address.number} cannot be read again"
            )
        return to_rgb(self._frame, self._converter)

    def _restart(self) -> None:
        self._container = open_video(self._path)
        self._stream = video_stream(self._container)
        self._stream.thread_count = 1  # workers are the parallelism, and may be forked
        self._frames = self._decode()
        self._frame = None
        self._number = -1

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self._stream):
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                continue  # before the first key frame, as when the file was indexed
