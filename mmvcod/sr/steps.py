"""The cached steps of a study on one dataset.

A step's key holds the hash of the files that it reads, so a change reaches
exactly the steps that follow from it.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmvcod.data.sequences import Frame, Sequence
from mmvcod.errors import InputError
from mmvcod.evaluation.compare import score_methods
from mmvcod.media.images import read_frame, write_image
from mmvcod.media.parallel import map_chunks
from mmvcod.sr.cache import Cache
from mmvcod.sr.data import StudyDataset, png, stored_shape
from mmvcod.sr.measures import fidelity
from mmvcod.sr.methods import GridPosition, Job, Method
from mmvcod.sr.plan import ORIGINAL, REDUCED, Plan
from mmvcod.sr.resize import reduce

Make = Callable[[Sequence, list[Frame]], Iterable[np.ndarray]]
_SCORING = 2  # raise it when the same maps and masks would get other scores


class DatasetSteps:
    """Saves the originals and their reductions, then runs methods on them.

    Attributes:
        ready: The hash of each finished folder of images, by its upscaler.
    """

    def __init__(self, plan: Plan, cache: Cache, data: StudyDataset) -> None:
        self.plan, self.cache, self.data = plan, cache, data
        self.name = data.dataset.name

        def reduced(sequence: Sequence, frames: list[Frame]) -> Iterator[np.ndarray]:
            for frame in frames:
                path = png(self.images(ORIGINAL), sequence, frame)
                yield reduce(read_frame(path), plan.scale)

        # A turned mask decides which way up its image is saved.
        turned = ",".join(data.turned_masks())
        original = self._fill(
            self.images(ORIGINAL), data.content, turned, data.originals
        )
        small = self._fill(self.images(REDUCED), original, f"x{plan.scale}", reduced)
        self.ready = {ORIGINAL: original, REDUCED: small}

    def images(self, upscaler: str) -> Path:
        return self.cache.root / "images" / self.name / upscaler

    def maps(self, upscaler: str, detector: str) -> Path:
        return self.cache.root / "maps" / self.name / upscaler / detector

    def upscale(self, method: Method, place: GridPosition) -> dict[str, float]:
        """Enlarge the reduced images, and return their mean PSNR and SSIM."""
        folder, original = self.images(place.upscaler), self.images(ORIGINAL)

        def make(sequence: Sequence, frames: list[Frame]) -> Iterator[np.ndarray]:
            job = self._job(method, place, REDUCED, folder, sequence, frames)
            for frame, pixels in zip(frames, method.run(job), strict=True):
                shape = stored_shape(png(original, sequence, frame))
                yield _trimmed(pixels, shape, place.scale, frame.name)

        def measure() -> dict[str, float]:
            pairs = [(png(original, *f), png(folder, *f)) for f in self.data.scored]
            work = partial(_fidelity, channel=channel, border=border)
            scores = list(map_chunks(work, pairs, [1] * len(pairs), "PSNR and SSIM"))
            return dict(zip(("PSNR", "SSIM"), np.mean(scores, 0).tolist(), strict=True))

        made = self._run(method, place, REDUCED, folder, make)
        self.ready[place.upscaler] = made
        channel, border = self.plan.channel, self.plan.border
        key = [made, self.data.content, channel, border]
        return self.cache.value(f"{self._step(folder)}/scores", key, measure)

    def detect(self, method: Method, place: GridPosition, detector: str) -> dict:
        """Make the detector's maps of one upscaler's images, and score them."""
        folder = self.maps(place.upscaler, detector)

        def make(sequence: Sequence, frames: list[Frame]) -> Iterator[np.ndarray]:
            job = self._job(method, place, place.upscaler, folder, sequence, frames)
            return method.run(job)

        def score() -> dict:
            (result,) = score_methods({detector: folder}, self.data.dataset)
            return {**result.overall, "flicker": result.flicker}

        made = self._run(method, place, place.upscaler, folder, make, scored=True)
        key = [made, self.data.content, self.data.protocol.name, _SCORING]
        return self.cache.value(f"{self._step(folder)}/scores", key, score)

    def _step(self, folder: Path) -> str:
        return folder.relative_to(self.cache.root).as_posix()

    def _job(
        self,
        method: Method,
        place: GridPosition,
        source: str,
        folder: Path,
        sequence: Sequence,
        wanted: list[Frame],
    ) -> Job:
        shown = sequence.frames if method.temporal and not sequence.stills else wanted
        return Job(
            place,
            sequence.name,
            alone=len(self.data.sequences) == 1,
            stills=sequence.stills,
            inputs=[png(self.images(source), sequence, frame) for frame in shown],
            wanted=[frame.name for frame in wanted],
            scratch=self.cache.scratch,
            log=self.cache.log_file(self._step(folder)),
        )

    def _run(
        self,
        method: Method,
        place: GridPosition,
        source: str,
        folder: Path,
        make: Make,
        scored: bool = False,
    ) -> str:
        inputs, key, step = self.ready[source], method.key(place), self._step(folder)
        old = self.cache.record(step)["key"]
        unchanged = method.precomputed and old and old["method"] == key
        if unchanged and old["inputs"] != inputs:
            raise InputError(
                f"Its results are as before, but {self.images(source)} has changed. "
                f"Make them again, or delete {self.cache.record_file(step)} if they "
                "still hold."
            )
        return self._fill(folder, inputs, key, make, scored, method.revision)

    def _fill(
        self,
        folder: Path,
        inputs: str,
        method: str,
        make: Make,
        scored: bool = False,
        revision: int = 0,
    ) -> str:
        data = self.data
        chosen = [
            (s, data.protocol.frames_of(s) if scored else s.frames)
            for s in data.sequences
        ]
        files = [png(folder, s, frame) for s, frames in chosen for frame in frames]
        step = self._step(folder)

        def complete() -> None:
            with tqdm(None, step, len(files), False, unit="frame", delay=1) as bar:
                for sequence, frames in chosen:
                    todo = [f for f in frames if not png(folder, sequence, f).exists()]
                    bar.update(len(frames) - len(todo))
                    results = make(sequence, todo) if todo else []
                    for frame, pixels in zip(todo, results, strict=True):
                        write_image(png(folder, sequence, frame), pixels)
                        bar.update()

        key: dict = dict(inputs=inputs, layout=data.layout, method=method)
        if revision:
            key["revision"] = revision
        return self.cache.folder(step, key, files, complete)


def _trimmed(
    pixels: np.ndarray, shape: tuple[int, int], scale: int, name: str
) -> np.ndarray:
    """Cut off what a last, partly filled block of the reduction adds to ``shape``."""
    height, width = (-(-side // scale) * scale for side in shape)
    if pixels.shape[:2] != (height, width):
        raise InputError(
            f"{name}: its enlargement is {pixels.shape[1]}x{pixels.shape[0]}, "
            f"but x{scale} of the reduced image is {width}x{height}"
        )
    return pixels[: shape[0], : shape[1]]


def _fidelity(
    pair: tuple[Path, Path], channel: str, border: int
) -> tuple[float, float]:
    original, restored = map(read_frame, pair)
    try:
        return fidelity(original, restored, channel, border)
    except InputError as error:
        raise InputError(f"{pair[0]}: {error}") from error
