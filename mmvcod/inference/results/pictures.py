"""One input's overlay video, photo overlays and previews."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
import cv2
import numpy as np

from mmvcod.data.footage import SourceFrame
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.results.files import overlay_file, preview_files
from mmvcod.media.drawing import outlined
from mmvcod.media.images import resize_to, write_image
from mmvcod.media.video_writer import (
    SlideWriter,
    VideoWriter,
    open_writer,
)

OVERLAY = "overlay.mp4"
_VIDEO_SIDE = 1920  # every browser plays this; 4K would take longer than the model
_SLIDE_SIDE = 1280  # each photo also has a full-size overlay
_PREVIEW_SIDE = 960
_CROP_SIDE = 480
_CROP_MARGIN = 1.6
_FAINT = 0.1  # below this probability no spot stands out, so the crop is the frame


def rank(row: dict) -> tuple:
    """The frame that ranks highest stands for its run."""
    return row["confidence"], row["area"]


class Pictures:
    """Draws the frames of one input, a run at a time."""

    def __init__(self, folder: Path, video: VideoWriter) -> None:
        self._folder, self._video = folder, video
        self._origin: float | None = None
        self._best: tuple[tuple, SourceFrame, FrameResult] | None = None

    def add(self, frame: SourceFrame, result: FrameResult, row: dict) -> None:
        if isinstance(self._video, SlideWriter):
            photo = _drawn(frame, result, max(frame.pixels.shape))
            write_image(self._folder / overlay_file(frame.name), photo)
            self._video.add(_drawn(frame, result, _SLIDE_SIDE), self._best is None)
        else:
            self._origin = frame.time if self._origin is None else self._origin
            picture, moment = (
                _drawn(frame, result, _VIDEO_SIDE),
                frame.time - self._origin,
            )
            self._video.write(picture, moment, frame.duration, frame.pixel_aspect)
        if self._best is None:
            self._first = frame.name
        else:  # it may have been a run's first before
            for file in preview_files(frame.name):
                (self._folder / file).unlink(missing_ok=True)
        if self._best is None or rank(row) > self._best[0]:
            self._best = rank(row), frame, result

    def end_run(self) -> None:
        if self._best is not None:
            _, frame, result = self._best
            whole, crop = (self._folder / file for file in preview_files(self._first))
            write_image(whole, _drawn(frame, result, _PREVIEW_SIDE))
            write_image(crop, _crop(frame, result))
        self._best = None

    def keep_run(self, slides: range) -> None:
        assert isinstance(self._video, SlideWriter)
        self._video.copy(slides)


@contextmanager
def drawing(folder: Path, photos: bool, keeps_runs: bool) -> Iterator[Pictures]:
    """Make the overlay anew. With ``keeps_runs``, some come from the one there."""
    path = folder / OVERLAY
    with ExitStack() as stack:
        kind = SlideWriter if photos else VideoWriter
        video = stack.enter_context(open_writer(path, kind))
        if keeps_runs and isinstance(video, SlideWriter):
            video.follow(stack.enter_context(av.open(str(path.absolute()))))
        yield Pictures(folder, video)


def _drawn(frame: SourceFrame, result: FrameResult, side: int) -> np.ndarray:
    scale = min(side / max(frame.pixels.shape[:2]), 1)
    shape = tuple(max(round(each * scale), 1) for each in frame.pixels.shape[:2])
    if not result.present:
        return resize_to(frame.pixels, shape)
    mask = resize_to(result.mask.view(np.uint8), shape).view(bool)
    return outlined(resize_to(frame.pixels, shape), mask)


def _crop(frame: SourceFrame, result: FrameResult) -> np.ndarray:
    """A square around the largest region, or else the likeliest spot, not drawn on."""
    if result.present:
        box = np.reshape(result.boxes[0], (2, 2))
    elif result.confidence < _FAINT:
        box = np.array([(0, 0), frame.shape[::-1]])
    else:
        box = np.array([cv2.minMaxLoc(result.probability)[3]] * 2)
    height, width = frame.pixels.shape[:2]
    box = box * (width / frame.shape[1])
    side = max(np.ptp(box, axis=0).max() * _CROP_MARGIN, min(height, width) / 6, 1)
    size = np.minimum(round(side), (width, height))
    left, top = np.clip(box.mean(axis=0) - size / 2, 0, (width, height) - size).astype(
        int
    )
    window = frame.pixels[top : top + size[1], left : left + size[0]]
    enlarged = np.maximum(size * _CROP_SIDE // size.max(), 1).tolist()
    how = cv2.INTER_CUBIC if size.max() < _CROP_SIDE else cv2.INTER_AREA
    return cv2.resize(window, enlarged, interpolation=how)
