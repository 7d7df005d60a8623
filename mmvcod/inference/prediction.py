"""From files to saved masks, overlays and tables."""

import math
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmvcod.data.footage import Footage, FrameChoice, SourceFrame, find_footage
from mmvcod.errors import InputError
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.predictor import Predictor
from mmvcod.inference.ranks import share_of
from mmvcod.inference.results_folder import ResultsFolder, checksum
from mmvcod.media.background import read_ahead, write_behind
from mmvcod.media.drawing import PREDICTION_COLOUR, overlay
from mmvcod.media.images import read_map, resize_to, write_image
from mmvcod.media.video_writer import video_writer

_VIDEO_SIDE = 1920  # every browser plays this; 4K would take longer than the model
_QUEUED_FRAMES = 5  # on each side of the model


@dataclass
class Outcome:
    """How one input went.

    Attributes:
        source: The input.
        folder: Where its results are, if it got that far.
        frames: How many frames have masks.
        present: In how many of them something was seen.
        computed: How many masks this run made; the others were there.
        seconds: How long that took.
        error: What was wrong with the input, if anything.
    """

    source: Path
    folder: Path | None = None
    frames: int = 0
    present: int = 0
    computed: int = 0
    seconds: float = 0.0
    error: str | None = None


class Prediction:
    """Runs one model with one set of options over inputs."""

    def __init__(
        self,
        inferencer: Predictor,
        out: Path,
        choice: FrameChoice,
        overwrite: bool = False,
    ) -> None:
        self.inferencer = inferencer
        self.out = out
        self.choice = choice
        self.overwrite = overwrite
        upscaler, refiner = inferencer.upscaler, inferencer.refiner
        self._settings = {
            "model": inferencer.loaded.fingerprint(),
            "threshold": inferencer.threshold,
            "overlap": inferencer.overlap,
            "precision": inferencer.precision,
            "upscaler": upscaler.fingerprint() if upscaler else None,
            "refiner": refiner.fingerprint() if refiner else None,
            **asdict(choice),
        }

    def run(
        self, paths: Iterable[Path], stills: bool | None, rank: int = 0, ranks: int = 1
    ) -> Iterator[Outcome]:
        inputs = []
        for path in paths:
            try:
                inputs += find_footage(path, stills)
            except InputError as error:
                if rank == 0:
                    yield Outcome(path, error=str(error))
        yield from map(self._attempt, share_of(inputs, rank, ranks))

    def _attempt(self, footage: Footage) -> Outcome:
        outcome, started = Outcome(footage.path), time.perf_counter()
        try:
            settings = self._settings | {"stills": footage.stills}
            folder = ResultsFolder(
                self.out, footage, self.choice, settings, self.overwrite
            )
            if not folder.finished:
                self._predict(footage, folder, outcome)
        except InputError as error:
            outcome.error = str(error)
            if outcome.folder is None:
                return outcome
        outcome.folder = folder.path
        for row in folder.rows():
            outcome.frames += 1
            outcome.present += row["present"]
        outcome.seconds = time.perf_counter() - started
        return outcome

    def _predict(
        self, footage: Footage, folder: ResultsFolder, outcome: Outcome
    ) -> None:
        keep, restart = self._resume_points(folder.reusable, footage.stills)
        pairs = self._results(footage, folder, keep, restart)
        first = next(pairs)  # an input with no readable frame gets no folder
        folder.start(keep)
        outcome.folder = folder.path
        total = footage.expected_frames(self.choice)
        bar = tqdm(chain([first], pairs), str(footage.name), total, False, unit="frame")

        def write(position: int, frame: SourceFrame, result: FrameResult) -> None:
            picture = _video_picture(frame, result)
            if footage.stills:
                photo = overlay(frame.pixels, result.mask, PREDICTION_COLOUR)
                write_image(folder.path / f"overlays/{frame.name}.jpg", photo)
                video.write(picture, position, 1)
            else:
                moment = frame.time - first[0].time
                video.write(picture, moment, frame.duration, frame.pixel_aspect)
            if position >= keep:
                _save(folder, frame, result)
                outcome.computed += 1

        with ExitStack() as stack:
            stack.callback(folder.write_tables)  # after Ctrl-C too
            video = stack.enter_context(video_writer(folder.path / "overlay.mp4"))
            queue = stack.enter_context(write_behind(write, _QUEUED_FRAMES))
            try:
                for position, pair in enumerate(stack.enter_context(bar)):
                    queue(position, *pair)
            except InputError as error:  # the overlay so far is worth keeping
                outcome.error = str(error)
        if outcome.error is None:
            folder.finish()

    def _resume_points(self, reusable: int, stills: bool) -> tuple[int, int]:
        """How many saved masks to keep, and the frame at which the model restarts.

        The last clip's masks may have lacked frames that now follow. The model
        starts a clip before them, in step with the clips of an unbroken run.
        """
        if stills:
            return reusable, reusable
        clip_len = self.inferencer.clip_len
        window = self.inferencer.refiner.window if self.inferencer.refiner else 1
        stride = math.lcm(clip_len - self.inferencer.overlap, window)
        keep = max(reusable - clip_len + 1, 0) // window * window
        # A first clip's frames are encoded as one batch, which rounds differently.
        lead = clip_len - 1 + (clip_len if self.inferencer.overlap else 0)
        return keep, max(keep - lead, 0) // stride * stride

    def _results(
        self, footage: Footage, folder: ResultsFolder, keep: int, restart: int
    ) -> Iterator[tuple[SourceFrame, FrameResult]]:
        """Each frame with its result, which is read back for the first ``keep``."""

        def saved(frame: SourceFrame) -> FrameResult:
            probability = read_map(folder.path / _mask_file(frame))
            return FrameResult(probability, self.inferencer.threshold)

        frames = read_ahead(footage.frames(self.choice), _QUEUED_FRAMES)
        for frame in islice(frames, restart):
            yield frame, saved(frame)

        waiting: deque[SourceFrame] = deque()

        def pixels() -> Iterator[np.ndarray]:
            for frame in frames:
                waiting.append(frame)
                yield frame.pixels

        results = self.inferencer.stream(pixels(), footage.stills)
        for position, result in enumerate(results, restart):
            frame = waiting.popleft()
            yield frame, saved(frame) if position < keep else result


def _mask_file(frame: SourceFrame) -> str:
    return f"masks/{frame.name}.png"


def _save(folder: ResultsFolder, frame: SourceFrame, result: FrameResult) -> None:
    write_image(folder.path / _mask_file(frame), result.probability)
    folder.add(
        {
            "frame": frame.number,
            "time": round(frame.time, 4),
            "duration": round(frame.duration, 4),
            "present": int(result.present),
            "confidence": round(result.confidence, 3),
            "area": result.area,
            "boxes": result.boxes,
            "mask": _mask_file(frame),
            "checksum": checksum(frame),
        }
    )


def _video_picture(frame: SourceFrame, result: FrameResult) -> np.ndarray:
    scale = min(_VIDEO_SIDE / max(result.mask.shape), 1)
    shape = tuple(max(round(side * scale), 1) for side in result.mask.shape)
    mask = resize_to(result.mask.view(np.uint8), shape).view(bool)
    return overlay(resize_to(frame.pixels, shape), mask, PREDICTION_COLOUR)
