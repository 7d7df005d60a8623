"""Other people's upscalers and detectors: a program to run, or its saved results."""

import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from mmvcod.data.maps import MapFinder
from mmvcod.data.pairing import image_folders
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.errors import InputError, some
from mmvcod.media.images import read_frame
from mmvcod.media.maps import read_prediction
from mmvcod.sr.digests import digest, digest_files
from mmvcod.sr.methods import DETECTORS, UPSCALERS, GridPosition, Job, Method, absent


def _fill(text: str, **values: object) -> str:
    """Replace the known ``{placeholders}``, and leave other braces alone."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def _read(
    finder: MapFinder, sequence: str, job: Job, suffix: str, rgb: bool
) -> Iterator[np.ndarray]:
    names = [f"{name}{suffix}.png" for name in job.wanted]
    frames = [Frame(None, name) for name in names]
    folder, found = finder.pair(
        Sequence(sequence, frames, None, None, stills=job.stills), job.alone
    )
    if lacking := [name for name in names if name not in found]:
        raise InputError(
            f"{folder}: lacks {some(lacking, 3)}. If the names there have an ending "
            "of their own, give it as suffix."
        )
    paths = (folder / found[name] for name in names)
    return (read_frame(p) if rgb else read_prediction(p).pixels for p in paths)


@UPSCALERS.register_module()
@DETECTORS.register_module()
class Results(Method):
    """A folder of results that were made from the study's images.

    Args:
        folder: It may hold ``{dataset}``, ``{upscaler}`` and ``{scale}``.
        suffix: What the files' stems end in, such as ``_SwinIR``.
        rgb: The results are pictures, not maps. The study sets it.
    """

    temporal = False
    precomputed = True

    def __init__(self, folder: str | Path, suffix: str = "", rgb: bool = False) -> None:
        self.folder, self.suffix, self.rgb = str(folder), suffix, rgb
        self.revision = 0 if rgb else 1  # maps in a palette or in alpha are decoded
        self._finders: dict[GridPosition, MapFinder] = {}

    def path(self, place: GridPosition) -> Path:
        return Path(_fill(self.folder, **place._asdict())).expanduser()

    def missing(self, places: list[GridPosition]) -> list[str]:
        upscalers, datasets = defaultdict(list), defaultdict(list)
        for place in places:
            if not self.path(place).is_dir():
                upscalers[place.dataset].append(place.upscaler)
        for dataset, names in upscalers.items():
            datasets[", ".join(names)].append(dataset)
        by_upscaler = "{upscaler}" in self.folder
        return [
            f"no {self.folder} for {', '.join(names)}" + f" x {inputs}" * by_upscaler
            for inputs, names in datasets.items()
        ]

    def key(self, place: GridPosition) -> str:
        root = self.path(place)
        folders = image_folders(root).items()
        files = [folder / name for folder, names in folders for name in names]
        names = [file.relative_to(root).as_posix() for file in files]
        return digest(names, digest_files(files), self.suffix)

    def run(self, job: Job) -> Iterator[np.ndarray]:
        if job.place not in self._finders:
            self._finders = {job.place: MapFinder(self.path(job.place))}
        return _read(self._finders[job.place], job.sequence, job, self.suffix, self.rgb)


@UPSCALERS.register_module()
@DETECTORS.register_module()
class Program(Method):
    """A program that runs, with no shell, once for each sequence or folder of images.

    Args:
        command: Its arguments. ``{input}`` stands for a flat folder of PNGs and
            ``{output}`` for an empty folder. ``{dataset}`` and ``{scale}`` work too.
        weights: The other files and folders that decide its results. There is no
            default, since forgetting them would reuse old results.
        cwd: The folder that it runs in.
        suffix: What its files' stems end in, such as ``_SwinIR``.
        rgb: The results are pictures, not maps. The study sets it.
    """

    def __init__(
        self,
        command: list[str],
        weights: str | list[str],
        cwd: str | Path = ".",
        suffix: str = "",
        rgb: bool = False,
    ) -> None:
        if isinstance(command, str) or not all(
            any(folder in str(word) for word in command)
            for folder in ("{input}", "{output}")
        ):
            raise InputError("command must be a list that holds {input} and {output}")
        self.command = [str(word) for word in command]
        self.cwd, self.suffix, self.rgb = Path(cwd).expanduser(), suffix, rgb
        self.weights = [weights] if isinstance(weights, str) else weights

    def _weights(self, place: GridPosition) -> list[Path]:
        names = (_fill(str(name), **place._asdict()) for name in self.weights)
        return [self.cwd / Path(name).expanduser() for name in names]

    @cached_property
    def _executable(self) -> str | None:
        name = Path(self.command[0]).expanduser()
        is_bare = name.name == self.command[0]
        found = shutil.which(str(name if is_bare else (self.cwd / name).absolute()))
        return found and str(Path(found).absolute())

    def missing(self, places: list[GridPosition]) -> list[str]:
        weights = dict.fromkeys(path for p in places for path in self._weights(p))
        program = [] if self._executable else [f"no program {self.command[0]}"]
        return program + absent(self.cwd, *weights)

    def key(self, place: GridPosition) -> str:
        words = [_fill(word, **place._asdict()) for word in self.command]
        values = [word.partition("=")[2] for word in words[1:]]  # of --option=file
        named = [self.cwd / word for word in words[1:] + values]
        for path in self._weights(place):
            named += [path, *sorted(path.rglob("*"))]
        files = [Path(str(self._executable)), *filter(_is_content, named)]
        return digest(words, self.cwd, self.suffix, digest_files(files))

    def run(self, job: Job) -> Iterator[np.ndarray]:
        with TemporaryDirectory(dir=job.scratch.absolute()) as temporary:
            inputs, outputs = Path(temporary, "input"), Path(temporary, "output")
            inputs.mkdir()
            outputs.mkdir()
            for path in job.inputs:  # copies, since some programs write to their input
                shutil.copyfile(path, inputs / path.name)
            values = dict(input=inputs, output=outputs, **job.place._asdict())
            words = [_fill(word, **values) for word in self.command[1:]]
            status = self._wait([str(self._executable), *words], job, outputs)
            if status or not image_folders(outputs):
                said = job.log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
                fault = f"ended with status {status}" if status else "wrote no image"
                raise InputError(
                    f"{self.command[0]} {fault}. {job.log} ends: {said[-300:]!r}"
                )
            yield from _read(MapFinder(outputs), "", job, self.suffix, self.rgb)

    def _wait(self, words: list[str], job: Job, outputs: Path) -> int:
        bar = tqdm(None, self.command[0], len(job.wanted), False, unit="file", delay=2)
        with job.log.open("wb") as log, bar:
            process = subprocess.Popen(
                words, cwd=self.cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        return process.wait(2)
                    bar.update(len(list(outputs.iterdir())) - bar.n)
            finally:
                process.kill()
                process.wait()


def _is_content(path: Path) -> bool:
    with suppress(OSError):  # an argument can be longer than any path
        return path.is_file() and not {"__pycache__", ".git"} & set(path.parts)
    return False
