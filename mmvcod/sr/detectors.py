"""Detectors that run in this process."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from mmvcod.apis import VCODInferencer
from mmvcod.errors import InputError
from mmvcod.sr.digests import digest
from mmvcod.sr.methods import DETECTORS, Job, Method, Place, absent
from mmvcod.zoo.configs import load_config


@DETECTORS.register_module()
class Model(Method):
    """An mmvcod or MMSegmentation checkpoint.

    Args:
        weights: The checkpoint.
        config: Its config. mmvcod's checkpoints carry their own.
        stills: Show the model each frame of a video alone.
        device: By default a GPU if there is one.
        overlap: Frames that neighbouring clips share; the config's by default.
        precision: Not ``auto`` by default, since bf16 can move a score by more
            than the choice of upscaler does.
    """

    def __init__(
        self,
        weights: str | Path,
        config: str | Path | None = None,
        stills: bool = False,
        device: str | None = None,
        overlap: int | None = None,
        precision: str = "fp32",
    ) -> None:
        self.weights, self.config = Path(weights).expanduser(), config
        self.temporal = not stills
        self.device, self.overlap, self.precision = device, overlap, precision

    @cached_property
    def inferencer(self) -> VCODInferencer:
        return VCODInferencer(
            self.config,
            self.weights,
            self.device,
            overlap=self.overlap,
            precision=self.precision,
        )

    @cached_property
    def _fingerprint(self) -> str:
        model = self.inferencer
        settings = model.overlap, model.precision, self.temporal
        return digest(model.loaded.fingerprint(), *settings)

    def missing(self, places: list[Place]) -> list[str]:
        lines = absent(self.weights)
        try:
            if self.config:
                load_config(self.config)
        except InputError as error:
            lines.append(str(error))
        return lines

    def key(self, place: Place) -> str:
        return self._fingerprint

    def run(self, job: Job) -> Iterator[np.ndarray]:
        wanted = set(job.wanted)
        results = self.inferencer.stream(job.frames(), job.stills or not self.temporal)
        for path, result in zip(job.inputs, results, strict=True):
            if path.stem in wanted:
                yield result.probability
