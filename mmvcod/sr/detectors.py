"""Detectors that run in this process."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from mmvcod.apis import VCODInferencer
from mmvcod.engine.downloads import is_url
from mmvcod.errors import InputError
from mmvcod.sr.digests import digest
from mmvcod.sr.methods import DETECTORS, GridPosition, Job, Method, absent
from mmvcod.zoo.configs import load_config
from mmvcod.zoo.index import model_index


@DETECTORS.register_module(name="Model")
class ModelDetector(Method):
    """A detector that mmvcod runs. Its maps are stretched, as those of ``test`` are.

    Args:
        weights: A file, a URL or a name from the index, or a list of two files.
        config: Needed only for a checkpoint of MMSegmentation's own.
        stills: Show the model each frame of a video alone.
        device: By default a GPU if there is one.
        overlap: Frames that neighbouring clips share; the config's by default.
        precision: Not ``auto`` by default, since bf16 can move a score by more
            than the choice of upscaler does.
    """

    def __init__(
        self,
        weights: str | Path | list[str],
        config: str | Path | None = None,
        stills: bool = False,
        device: str | None = None,
        overlap: int | None = None,
        precision: str = "fp32",
    ) -> None:
        self.config = config
        self.sources = [*map(str, weights if isinstance(weights, list) else [weights])]
        self.temporal = not stills
        self.device, self.overlap, self.precision = device, overlap, precision

    @cached_property
    def inferencer(self) -> VCODInferencer:
        return VCODInferencer(
            self.config,
            ",".join(self.sources),
            self.device,
            overlap=self.overlap,
            precision=self.precision,
        )

    @cached_property
    def _fingerprint(self) -> str:
        return digest(self.inferencer.settings(), self.temporal, "stretched")

    def missing(self, places: list[GridPosition]) -> list[str]:
        local = (s for s in self.sources if not _comes_by_itself(s))
        lines = absent(*(Path(source).expanduser() for source in local))
        try:
            if self.config:
                load_config(self.config)
        except InputError as error:
            lines.append(str(error))
        return lines

    def key(self, place: GridPosition) -> str:
        return self._fingerprint

    def run(self, job: Job) -> Iterator[np.ndarray]:
        wanted = set(job.wanted)
        stills = job.stills or not self.temporal
        results = self.inferencer.stream(job.frames(), stills, stretch=True)
        for path, result in zip(job.inputs, results, strict=True):
            if path.stem in wanted:
                yield result.probability


def _comes_by_itself(source: str) -> bool:
    entry = model_index().get(source)
    return is_url(source) or bool(entry and entry.weights)
