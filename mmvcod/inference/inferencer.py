"""Finding camouflaged animals from Python."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mmvcod.data.footage import FrameChoice, ListedFrame, find_footage
from mmvcod.data.image_runs import BURST_GAP
from mmvcod.errors import InputError, some
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.model_source import ModelSource
from mmvcod.inference.outcome import Outcome
from mmvcod.inference.prediction import Prediction
from mmvcod.inference.predictor import Predictor
from mmvcod.inference.report.sightings import SightingRule
from mmvcod.media.background import read_ahead

_READ_AHEAD = 5  # frames


class VCODInferencer(Predictor):
    """Turns frames or files into masks. ``Predictor`` describes the arguments."""

    def __call__(
        self,
        inputs: str | Path | Iterable[str | Path],
        out: str | Path,
        start: float = 0.0,
        end: float | None = None,
        step: int = 1,
        fps: float = 25.0,
        stills: bool | None = None,
        overwrite: bool = False,
        every: float | None = None,
        burst_gap: float = BURST_GAP,
        min_duration: float = SightingRule.min_duration,
        min_area: float = SightingRule.min_area,
    ) -> list[Outcome]:
        """Save what ``mmvcod predict`` saves; its ``--help`` describes the options.

        Returns:
            How each input went. One that fails does not stop the others, and has an
            ``error``. ``summary.csv`` also lists the files that were left out.
        """
        paths = [inputs] if isinstance(inputs, str | Path) else inputs
        outcomes: list[Outcome] = []
        Prediction(
            ModelSource(lambda: self),
            Path(out),
            FrameChoice(start, end, step, fps, every),
            SightingRule(self.threshold, min_duration, min_area),
            stills,
            burst_gap,
            overwrite,
        ).run(map(Path, paths), outcomes.append)
        return outcomes

    def stream(
        self,
        frames: Iterable[np.ndarray] | str | Path,
        stills: bool = False,
        stretch: bool = False,
    ) -> Iterator[FrameResult]:
        """Yield a result for each frame, in order, a clip or a window late.

        No clip reaches across a scene cut, a gap in a folder's numbering, or the
        pause between two bursts of photos.

        Args:
            frames: RGB uint8 arrays, ``(H, W, 3)``, or one video, folder or image.
            stills: The frames are unrelated, and must not inform each other.
            stretch: Stretch the maps for scoring, as ``Predictor.stream`` describes.
        """
        if not isinstance(frames, str | Path):
            yield from super().stream(frames, stills, stretch)
            return
        footage, *others = find_footage(Path(frames), stills or None)
        if others:
            raise InputError(f"{frames}: holds several inputs. Give one of them.")
        faults: list[InputError] = []

        def pixels(run: Iterable[ListedFrame]) -> Iterator[np.ndarray]:
            for frame in run:
                try:
                    yield frame.read().pixels
                except InputError as error:
                    faults.append(error)

        for run in footage.chosen_runs(FrameChoice()):
            decoded = read_ahead(pixels(run), _READ_AHEAD)
            yield from super().stream(decoded, stills or footage.stills, stretch)
        if faults:
            raise InputError(some(faults, 3))
