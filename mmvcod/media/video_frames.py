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
from av.container import InputContainer

from mmvcod.errors import InputError
from mmvcod.media.decord_reader import DecordReader
from mmvcod.media.video_reader import VideoReader, open_video, video_stream

VIDEO_BACKENDS = ("pyav", "decord")
_READ_ON = 4  # a key frame this near is reached sooner without a seek
_SEEK_MARGINS = (0, 1, 10)  # seconds; a seek in a transport stream can overshoot


class KeyFrame(NamedTuple):
    """A frame that decoding can start from."""

    number: int
    stamp: int


class FrameAddress(NamedTuple):
    """Where a frame is. It holds no open file, so it can go to any worker."""

    path: Path
    number: int
    total: int
    stamp: int | None
    key: KeyFrame | None  # the last one up to this frame that a seek can find
    backend: str


def _stamp_of(frame: av.VideoFrame, container: InputContainer) -> int | None:
    # AVI stores no display times, and FFmpeg's guesses are in decoding order.
    return frame.dts if container.format.name == "avi" else frame.pts


@lru_cache(maxsize=1024)
def _landmarks(path: Path, modified: int) -> list[tuple[int | None, KeyFrame | None]]:
    # Headers miscount trimmed and variable-rate files, so the frames are decoded.
    landmarks, key = [], None
    with open_video(path) as container:
        for number, (_, _, frame) in enumerate(VideoReader(path)):
            stamp = _stamp_of(frame, container)
            if frame.key_frame and stamp is not None:
                key = KeyFrame(number, stamp)
            landmarks.append((stamp, key))
    keys = dict.fromkeys(key for _, key in landmarks if key)
    if any(a.stamp >= b.stamp for a, b in pairwise(keys)):  # its clock starts over
        return [(None, None)] * len(landmarks)
    return landmarks


def index_video(path: Path, backend: str = "pyav") -> list[FrameAddress]:
    """The address of each frame that a player shows."""
    if backend not in VIDEO_BACKENDS:
        raise InputError(f"video_backend is pyav or decord, not '{backend}'")
    landmarks = _landmarks(path, path.stat().st_mtime_ns)
    return [
        FrameAddress(path, number, len(landmarks), stamp, key, backend)
        for number, (stamp, key) in enumerate(landmarks)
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
        self._to_rgb = VideoReader(path).to_rgb
        self._restart()

    def read(self, address: FrameAddress) -> np.ndarray:
        key, is_behind = address.key, address.number < self._number
        if key and (is_behind or key.number > self._number + _READ_ON):
            if not any(self._seek(key, margin) for margin in _SEEK_MARGINS):
                self._restart()
        elif is_behind:
            self._restart()
        if not self._advance(address):
            self._restart()
            if not self._advance(address):
                raise InputError(
                    f"{self._path}: frame {address.number} cannot be read again"
                )
        assert self._frame is not None
        return self._to_rgb(self._frame)

    def _advance(self, address: FrameAddress) -> bool:
        """Decode on to the frame, and say whether it is the one that was indexed."""
        while self._number < address.number:
            self._frame, self._number = next(self._frames, None), self._number + 1
        if self._frame is None:
            return False
        return address.stamp in (None, _stamp_of(self._frame, self._container))

    def _seek(self, key: KeyFrame, margin: int) -> bool:
        ticks = int(margin / self._stream.time_base)
        try:
            self._container.seek(key.stamp - ticks, stream=self._stream)
        except av.FFmpegError:  # a bare stream, or a time before the start
            return False
        self._frames = self._decode()
        for frame in self._frames:
            stamp = _stamp_of(frame, self._container)
            if frame.key_frame and (stamp is None or stamp >= key.stamp):
                self._frame, self._number = frame, key.number
                return stamp == key.stamp
        return False

    def _restart(self) -> None:
        self._container = open_video(self._path)
        self._stream = video_stream(self._container)
        # Workers are the parallelism, and may be forked.
        self._stream.codec_context.thread_count = 1
        self._frames = self._decode()
        self._frame = None
        self._number = -1

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self._stream):
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                continue  # before the first key frame, as when the file was indexed
