"""Decoding a video file into the frames that a player shows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from mmvcod.errors import InputError
from mmvcod.media.colours import deep_grey, is_deep_grey, to_standard_rgb
from mmvcod.media.grey_levels import scaled, spread_over, value_range
from mmvcod.media.limits import FRAME_LIMIT, MAX_PIXELS, MAX_SIDE, check_frame_size
from mmvcod.media.orientation import upright

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".gif", ".ogv", ".mxf", ".dv"}
    | {".ts", ".mts", ".m2ts", ".m2t", ".mpg", ".mpeg", ".m2v", ".vob", ".mod", ".tod"}
    | {".wmv", ".asf", ".flv", ".f4v", ".3gp", ".3g2", ".tlv", ".dav", ".y4m"}
    | {".h264", ".264", ".h265", ".265", ".hevc", ".mjpg", ".mjpeg"}
)
# FFmpeg would also draw a text file as video, and follow a playlist to other files.
_FORMATS = (
    "mov,avi,matroska,gif,mpegts,mpeg,mpegvideo,asf,flv,ogg,mxf,h264,hevc,mjpeg,"
    "dv,dhav,yuv4mpegpipe"
)
# Decoders refuse larger frames before allocating them. They count their padding too.
_DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS + 128 * MAX_SIDE)}
# Before PyAV 19, which dropped this option, a tag that is not UTF-8 is an error.
_ANY_TAGS: Any = (
    dict(metadata_errors="ignore") if int(av.__version__.split(".")[0]) < 19 else {}
)
_GIF_FRAME = re.compile(rb"\x21\xf9\x04....\x00\x2c", re.DOTALL)
_DEFAULT_RATE = 25
_PADDING = 2**16  # bytes that may follow the last packet
_SHORTFALL = 0.5  # seconds that a whole file may lack of the length it states


def open_video(path: Path) -> InputContainer:
    try:
        container = av.open(
            str(path.absolute()),
            options=_DECODER_OPTIONS,
            container_options={"format_whitelist": _FORMATS},
            **_ANY_TAGS,
        )
    except (av.FFmpegError, OSError) as error:
        cause = "no such file" if not path.exists() else "not a video, or damaged"
        raise InputError(f"{path}: {cause}") from error
    try:
        stream = video_stream(container)
        if stream is None or stream.disposition & stream.disposition.attached_pic:
            raise InputError(f"{path}: holds no video")
        if (codec := stream.codec_context) is None:
            raise InputError(f"{path}: FFmpeg has no decoder for its video")
        check_frame_size(codec.width, codec.height, path)
    except InputError:
        container.close()
        raise
    codec.options = dict(_DECODER_OPTIONS)
    return container


def video_stream(container: InputContainer) -> Any:
    return container.streams.best("video")


class VideoReader:
    """Iterates over a file's frames as (seconds from the first, duration, frame).

    Decoding goes on past damage, as in a player, and the first damage is raised
    as an ``InputError`` once the frames are used up.

    Attributes:
        expected_frames: The file's own count or an estimate, for progress only.
        period: The usual seconds between frames.
        pixel_aspect: The width of a stored pixel over its height.
    """

    _damage: str | None
    _time: float | None
    _has_more: bool

    def __init__(self, path: Path) -> None:
        self.path = path
        # PyAV's shared converter keeps threads, and hangs in a forked worker.
        self._converter = VideoReformatter()
        self._reset()
        with open_video(path) as container:
            stream = video_stream(container)
            self._is_avi = container.format.name == "avi"
            self.period = 1 / float(stream.guessed_rate or _DEFAULT_RATE)
            estimate = round((container.duration or 0) / av.time_base / self.period)
            self.expected_frames = estimate or stream.frames
            aspect = stream.sample_aspect_ratio or 1  # no Fraction from PyAV 19 on
            self.pixel_aspect = Fraction(aspect.numerator, aspect.denominator)

    def __iter__(self) -> Iterator[tuple[float, float, av.VideoFrame]]:
        self._reset()
        origin = duration = 0.0
        for frame in self._decode():
            check_frame_size(frame.width, frame.height, self.path)  # it may change
            due = 0.0 if self._time is None else self._time + duration
            stamp = self._stamp(frame)
            if stamp is None:
                time = due
            elif self._time is None or stamp - origin <= self._time:
                origin, time = stamp - due, due  # also where a clock starts over
            else:
                time = stamp - origin
            self._time = time
            duration = self.duration_of(frame)
            if frame.is_corrupt:
                self._note("a frame has errors")
            yield time, duration, frame
        if self._time is None:
            raise InputError(
                f"{self.path}: no frame of it can be decoded. It is damaged, or past "
                f"{FRAME_LIMIT}"
            )
        if self._has_more:
            raise InputError(
                f"{self.path}: holds a second video, and only the first was read. "
                "Save each in a file of its own."
            )
        if self._damage:
            raise InputError(f"{self.path}: damaged {self._damage}")

    def to_rgb(self, frame: av.VideoFrame, halvings: int = 0) -> np.ndarray:
        """A frame's upright pixels, at ``1 / 2**halvings`` of its size."""
        try:
            if is_deep_grey(frame):
                limits = _grey_range(self.path, self.path.stat().st_mtime_ns)
                grey = scaled(deep_grey(frame, self._converter, halvings), *limits)
                return upright(np.dstack([grey] * 3), frame)
            return upright(to_standard_rgb(frame, self._converter, halvings), frame)
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: FFmpeg cannot convert its colours ({error.strerror})"
            ) from error

    def duration_of(self, frame: av.VideoFrame) -> float:
        stated = frame.duration and frame.time_base
        return float(frame.duration * stated) if stated else self.period

    def packets(self) -> Iterator[Any]:
        """The video's packets, not decoded. ``has_fault`` then says how that went."""
        self._reset()
        self._time = 0.0
        with open_video(self.path) as container:
            packets = self._packets(container, video_stream(container))
            yield from (packet for packet in packets if packet is not None)

    @property
    def has_fault(self) -> bool:
        return self._has_more or self._damage is not None

    def _reset(self) -> None:
        self._damage = None
        self._time = None
        self._has_more = False

    def _stamp(self, frame: av.VideoFrame) -> float | None:
        # AVI stores no display times, and FFmpeg's guesses are in decoding order.
        ticks = frame.dts if self._is_avi else frame.pts
        return (
            float(ticks * frame.time_base)
            if ticks is not None and frame.time_base
            else None
        )

    def _note(self, cause: str) -> None:
        # A recording may begin in the middle of a group of pictures.
        if self._damage is None and self._time is not None:
            self._damage = f"near {self._time:.2f} s ({cause})"

    def _decode(self) -> Iterator[av.VideoFrame]:
        with open_video(self.path) as container:
            stream = video_stream(container)
            for packet in self._packets(container, stream):
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError as error:
                    self._note(str(error.strerror))

    def _packets(self, container: InputContainer, stream: Any) -> Iterator[Any]:
        """The stream's packets, then ``None`` to drain the decoder."""
        packets, end, last = container.demux(), 0.0, None
        # Such files can be joined end to end, and players show every part.
        is_joinable = container.format.name in ("mpegts", "mpeg")
        reached = widest = 0  # in bytes: the last packet's place, and the longest step
        while True:
            try:
                with _demuxer_errors() as errors:
                    packet = next(packets, None)
            except av.FFmpegError as error:
                self._note(str(error.strerror))
                break
            if errors:  # Matroska skips what it cannot parse, and says so only here
                self._note(errors[0][2].strip())
            if packet is None:
                break
            if packet.pts is not None and packet.time_base:
                end = max(
                    end, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                )
            if packet.pos is not None and packet.pos > reached:
                reached, widest = packet.pos, max(widest, packet.pos - reached)
            own = packet.stream
            assert own is not None  # only a packet made by hand has none
            if own.index != stream.index:
                self._has_more |= is_joinable and own.type == "video"
            elif packet.size:
                last = packet
                yield packet
                if packet.is_corrupt:
                    self._note("a packet is incomplete")
        yield None
        # PyAV passes over a stream that starts after FFmpeg's first look.
        unread = self.path.stat().st_size - reached - (last.size if last else 0)
        if is_joinable and unread > 2 * widest + _PADDING:
            self._note("the rest is unreadable, or is a second video")
        if last is not None and self._ends_early(container, last, end):
            self._note("it ends before its last frame")

    def _ends_early(self, container: InputContainer, last: Any, end: float) -> bool:
        """Most demuxers take a cut-off file for a short one."""
        if container.format.name == "gif":
            # FFmpeg hands on whatever it could not split into frames as the last.
            data = bytes(last).rstrip(b"\0\r\n")
            return not data.endswith(b";") or len(_GIF_FRAME.findall(data)) > 1
        if container.format.name == "mpegts":  # no stated length, but whole packets
            return all(self.path.stat().st_size % size for size in (188, 192, 204))
        if self._is_avi:  # its duration shrinks with the file
            unread = last.stream.frames - (last.dts or 0) - 1
            return unread * last.time_base > 3 * self.period
        missing = (container.duration or 0) / av.time_base - end
        return end > 0 and missing > max(_SHORTFALL, 2 * self.period)


@lru_cache(maxsize=256)
def _grey_range(path: Path, modified: int) -> tuple[float, float]:
    """The values for black and white, the same for every frame of the file."""
    converter, frames = VideoReformatter(), spread_over(VideoReader(path)._decode())
    return value_range([deep_grey(frame, converter) for frame in frames])


@contextmanager
def _demuxer_errors() -> Iterator[list]:
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as errors:
            yield errors
    finally:
        av.logging.set_level(level)
