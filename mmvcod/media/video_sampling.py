"""Taking a frame of a video every so often, with as little decoding as can be."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import av

from mmvcod.media.video_reader import VideoReader, open_video, video_stream

Sample = tuple[int, float, float, av.VideoFrame]  # number, time, duration, frame


def every(seconds: float, start: float = 0.0) -> Callable[[float], bool]:
    """Give a test of rising times that passes the first in each span of ``seconds``."""
    last = -1

    def is_due(time: float) -> bool:
        nonlocal last
        span = math.floor((time - start + 1e-6) / seconds)
        due, last = span > last, max(span, last)
        return due

    return is_due


class _IrregularError(Exception):
    """The file's packets do not stand for its frames one by one."""


def sample_video(reader: VideoReader, seconds: float, start: float) -> Iterator[Sample]:
    """The frames that ``every`` passes, with the numbers of a full decoding.

    Only a damaged or irregular file is decoded in full.
    """
    done = -math.inf
    with suppress(_IrregularError, av.FFmpegError):
        for sample in _skipping(reader, every(seconds, start)):
            done = sample[1] + 1e-6
            yield sample
        return
    is_due = every(seconds, start)
    for number, (time, duration, frame) in enumerate(reader):
        if is_due(time) and time > done:
            yield number, time, duration, frame


def _skipping(reader: VideoReader, is_due: Callable[[float], bool]) -> Iterator[Sample]:
    stamps, keys = _index(reader)
    with open_video(reader.path) as container:
        stream = video_stream(container)
        codec = stream.codec_context
        if container.format.name == "avi" and codec.has_b_frames:
            raise _IrregularError  # its stamps are in decoding order
        tick = float(stream.time_base)
        times = [(stamp - stamps[0]) * tick for stamp in stamps]
        if len(times) > 1.5 * (times[-1] / reader.period + 1):
            raise _IrregularError  # each field of a frame has its own packet
        wanted = {stamps[n]: n for n, time in enumerate(times) if is_due(time)}
        packets = (packet for packet in container.demux(stream) if packet.size)
        ready: deque[av.VideoFrame] = deque()
        read_key = -math.inf  # the last key frame that went to the decoder

        def decode(packet: Any) -> None:
            nonlocal read_key
            if packet is not None and packet.is_keyframe:
                read_key = packet.pts
            if packet is not None and codec.name in ("h264", "hevc"):
                # A frame that is not wanted matters only if others refer to it.
                codec.skip_frame = "DEFAULT" if packet.pts in wanted else "NONREF"
            ready.extend(codec.decode(packet))

        for target, number in wanted.items():
            key = keys[bisect_right(keys, target) - 1]
            if key > read_key:
                codec.flush_buffers()
                ready.clear()
                decode(next((p for p in packets if p.pts == key), None))
            while not ready or (ready[0].pts is not None and ready[0].pts < target):
                if ready:
                    ready.popleft()
                else:
                    decode(next(packets, None))  # past the end it raises
            frame = ready.popleft()
            if frame.pts != target or frame.is_corrupt:
                raise _IrregularError
            yield number, times[number], reader.duration_of(frame), frame


def _index(reader: VideoReader) -> tuple[list[int], list[int]]:
    """The rising stamps of the shown frames and of the key frames."""
    stamps, keys, decoded_at = [], [], -math.inf
    for packet in reader.packets():
        if packet.pts is None or (packet.dts is not None and packet.dts <= decoded_at):
            raise _IrregularError
        decoded_at = decoded_at if packet.dts is None else packet.dts
        if packet.is_keyframe:
            keys.append(packet.pts)
        if not keys or packet.pts < keys[0]:  # it refers to frames that are gone
            raise _IrregularError
        if not packet.is_discard:
            stamps.append(packet.pts)
    stamps.sort()
    if not stamps or len(set(stamps)) < len(stamps) or reader.has_fault:
        raise _IrregularError
    return stamps, sorted(keys)
