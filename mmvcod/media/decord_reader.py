"""decord as a back end, kept from returning one frame for another."""

from pathlib import Path

import numpy as np
from av.container import InputContainer

from mmvcod.errors import InputError
from mmvcod.media.colours import has_ordinary_colours
from mmvcod.media.orientation import is_mirrored
from mmvcod.media.video_reader import VideoReader, open_video, video_stream


class DecordReader:
    """Reads frames by number, and refuses files that decord miscounts."""

    def __init__(self, path: Path) -> None:
        try:
            import decord
        except ImportError as error:
            raise InputError(
                "video_backend='decord' needs: pip install decord"
            ) from error
        self._decord = decord
        self._path = path
        _, _, first = next(iter(VideoReader(path)))
        if not has_ordinary_colours(first):
            raise InputError(f"{path}: decord misreads its colours. Use pyav.")
        if is_mirrored(first):
            raise InputError(f"{path}: decord ignores its mirroring. Use pyav.")
        with open_video(path) as container:
            kind = container.format.name.split(",")[0]
            if kind not in ("mov", "matroska", "avi"):  # it skips a stream's start
                raise InputError(f"{path}: decord misreads {kind} files. Use pyav.")
            # Elsewhere a seek lands on another frame, so it reads from the start.
            self._seeks = kind != "avi" and _has_closed_gops(container)
        self._video: decord.VideoReader | None = None
        self._next = 0

    def read(self, number: int, total: int) -> np.ndarray:
        """Take the frame's number, and how many frames a player shows."""
        try:
            if self._video is None or (number < self._next and not self._seeks):
                self._video = self._decord.VideoReader(str(self._path), num_threads=1)
                self._next = 0
            if len(self._video) != total:
                raise InputError(
                    f"{self._path}: decord counts {len(self._video)} frames where a "
                    f"player shows {total}, which would shift the masks. Use pyav."
                )
            if self._seeks:
                return self._video[number].asnumpy()
            for _ in range(self._next, number + 1):
                frame = self._video.next()
            self._next = number + 1
            return frame.asnumpy()
        except (RuntimeError, StopIteration, self._decord.DECORDError) as error:
            raise InputError(
                f"{self._path}: decord cannot read it. Use pyav."
            ) from error


def _has_closed_gops(container: InputContainer) -> bool:
    """Whether no frame is shown before the key frame that it is stored after."""
    key_pts = None
    for packet in container.demux(video_stream(container)):
        if packet.is_keyframe:
            key_pts = packet.pts
        elif packet.size and (None in (key_pts, packet.pts) or packet.pts < key_pts):
            return False
    return True
