"""Finding camouflaged animals from Python."""

from collections.abc import Iterable
from pathlib import Path

from mmvcod.data.footage import FrameChoice
from mmvcod.inference.prediction import Outcome, Prediction
from mmvcod.inference.predictor import Predictor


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
    ) -> list[Outcome]:
        """Save masks, an overlay and tables for each input, as ``mmvcod predict`` does.

        An input that fails does not stop the others: see each outcome's ``error``.
        """
        paths = [inputs] if isinstance(inputs, str | Path) else inputs
        job = Prediction(self, Path(out), FrameChoice(start, end, step, fps), overwrite)
        return list(job.run(map(Path, paths), stills))
