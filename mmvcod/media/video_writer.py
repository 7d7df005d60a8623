"""Writing H.264 video that plays in a browser."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import av
import cv2
import numpy as np
from av.bitstream import BitStreamFilterContext
from av.video.frame import PictureType

from mmvcod.media.files import atomic_path

_TICK = Fraction(1, 90000)
_BT601 = 6  # the matrix that PyAV converts with; untagged, players would guess


class VideoWriter:
    """Encodes RGB frames at the times given. The first frame sets the size."""

    # Without B-frames, variable frame times survive the MP4's tables exactly.
    # Without cpu-independent, the same frames can give other bytes in the next run.
    _OPTIONS: tuple[tuple[str, str], ...] = (
        *(("crf", "20"), ("preset", "veryfast"), ("bf", "0")),
        ("x264-params", "cpu-independent=1"),
    )

    def __init__(self, container: Any) -> None:
        self._container = container
        self._stream: Any = None
        self._durations: dict[int, int] = {}  # of frames still inside the encoder
        self._pts = -1

    def write(
        self,
        pixels: np.ndarray,
        time: float,
        duration: float,
        pixel_aspect: Fraction = Fraction(1),
        key_frame: bool = False,
    ) -> None:
        if self._stream is None:
            self._open(pixels.shape, duration, pixel_aspect)
        frame = av.VideoFrame.from_ndarray(self._fitted(pixels), "rgb24")
        self._pts = max(round(time / _TICK), self._pts + 1)
        frame.pts, frame.time_base = self._pts, _TICK
        if key_frame:
            frame.pict_type = PictureType.I
        self._durations[self._pts] = max(round(duration / _TICK), 1)
        self._encode(frame)

    def flush(self) -> None:
        if self._stream is not None:
            self._encode(None)

    def _open(self, shape: tuple[int, ...], duration: float, aspect: Fraction) -> None:
        rate = Fraction(1 / max(duration, 1e-3)).limit_denominator(1001)
        options = dict(self._OPTIONS)
        stream = self._container.add_stream("libx264", rate=rate or 1, options=options)
        self._shape = shape[:2]
        codec = stream.codec_context
        codec.height, codec.width = (side + side % 2 for side in self._shape)  # 4:2:0
        codec.pix_fmt, codec.colorspace = "yuv420p", _BT601
        stream.time_base = codec.time_base = _TICK
        codec.sample_aspect_ratio = aspect
        self._stream = stream

    def _fitted(self, pixels: np.ndarray) -> np.ndarray:
        """Pad an odd side by a pixel, and letterbox a frame of another size."""
        border = cv2.BORDER_REPLICATE
        if pixels.shape[:2] != self._shape:
            scale = min(np.divide(self._shape, pixels.shape[:2]))
            size = [max(int(side * scale), 1) for side in pixels.shape[1::-1]]
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
            border = cv2.BORDER_CONSTANT
        codec = self._stream.codec_context
        rows, columns = codec.height - pixels.shape[0], codec.width - pixels.shape[1]
        if not rows and not columns:
            return pixels
        top, left = rows // 2, columns // 2
        return cv2.copyMakeBorder(pixels, top, rows - top, left, columns - left, border)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)


class SlideWriter(VideoWriter):
    """Shows photos for a second each, and can take runs over from an earlier file."""

    # Each frame leaves the encoder at once, so copied ones can go between them.
    _OPTIONS = (
        *(("crf", "30"), ("preset", "veryfast"), ("tune", "zerolatency")),
        ("forced-idr", "1"),
        ("x264-params", "cpu-independent=1:stitchable=1:repeat-headers=1"),
    )
    _count = 0
    _next_stored = -1
    _to_encoder_form: Any

    def add(self, pixels: np.ndarray, starts_run: bool) -> None:
        self.write(pixels, self._count, 1, key_frame=starts_run)
        self._count += 1

    def copy(self, run: range) -> None:
        """Append a run of the earlier file, with no decoding."""
        if run.start != self._next_stored:
            source = self._earlier.streams.video[0]
            self._earlier.seek(round(run.start / source.time_base), stream=source)
            self._stored = self._earlier.demux(source)
        self._next_stored = run.stop
        for stored in islice(self._stored, len(run)):
            for packet in self._to_encoder_form.filter(stored):
                self._pts = round(self._count / _TICK)
                packet.stream, packet.time_base = self._stream, _TICK
                packet.pts = packet.dts = self._pts
                packet.duration = round(1 / _TICK)
                self._container.mux(packet)
                self._count += 1

    def follow(self, earlier: Any) -> None:
        """Before any frame, name the open file of this class that runs come from."""
        self._earlier = earlier
        source = earlier.streams.video[0]
        self._to_encoder_form = BitStreamFilterContext("h264_mp4toannexb", source)
        codec = source.codec_context
        self._open((codec.height, codec.width), 1, Fraction(1))


Writer = TypeVar("Writer", bound=VideoWriter)


def video_writer(path: Path) -> AbstractContextManager[VideoWriter]:
    return open_writer(path, VideoWriter)


@contextmanager
def open_writer(path: Path, kind: type[Writer]) -> Iterator[Writer]:
    """Write an MP4 of at least one frame, which appears at ``path`` when whole."""
    with (
        atomic_path(path) as partial,
        av.open(
            str(partial.absolute()), "w", options={"movflags": "+faststart"}
        ) as file,
    ):
        writer = kind(file)
        yield writer
        writer.flush()
