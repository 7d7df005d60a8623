"""A study's config, checked, and what it still lacks."""

import inspect
import re
from collections.abc import Mapping
from pathlib import Path

from mmengine.config import Config
from mmengine.registry import Registry

import mmvcod.sr.detectors
import mmvcod.sr.upscalers  # noqa: F401
from mmvcod.errors import InputError
from mmvcod.evaluation.compare import Dataset
from mmvcod.sr.measures import CHANNELS
from mmvcod.sr.methods import DETECTORS, UPSCALERS, GridPosition, Method, absent
from mmvcod.sr.outside import Results
from mmvcod.sr.resize import check_scale

ORIGINAL, REDUCED = "original", "reduced"
_FOLDER_NAME = re.compile(r'(?![. ])[^\x00-\x1f/\\:*?"<>|]{1,100}(?<![. ])')


class Plan:
    """Datasets x upscalers x detectors. docs/super-resolution.md lists the keys."""

    def __init__(self, cfg: Config, device: str | None = None) -> None:
        self.device = device
        self.title = Path(cfg.filename or "study").stem
        work_dir = cfg.get("work_dir") or f"work_dirs/sr/{self.title}"
        self.work_dir = Path(work_dir).expanduser()
        self.scale = cfg.get("scale", 4)
        check_scale(self.scale)
        self.channel = str(cfg.get("channel", "y")).lower()
        self.border = cfg.get("border", self.scale)
        if self.channel not in CHANNELS:
            raise InputError(f"channel must be y or rgb, not '{self.channel}'")
        if not isinstance(self.border, int) or self.border < 0:
            raise InputError(f"border must be a number of pixels, not {self.border!r}")

        self.datasets = {n: _dataset(n, o) for n, o in _named(cfg, "datasets").items()}
        self.upscalers = _named(cfg, "upscalers", (ORIGINAL, REDUCED))
        self.detectors = _named(cfg, "detectors")
        if not self.datasets or not self.upscalers:
            raise InputError(f"{cfg.filename}: a study needs datasets and upscalers")
        self.inputs = [ORIGINAL, *self.upscalers]
        self.missing = self._check()

    def upscaler(self, name: str) -> Method:
        return self._build(UPSCALERS, name, self.upscalers[name])

    def detector(self, name: str) -> Method:
        return self._build(DETECTORS, name, self.detectors[name])

    def places(self, upscalers: list[str]) -> list[GridPosition]:
        return [
            GridPosition(d, u, self.scale) for d in self.datasets for u in upscalers
        ]

    def _build(self, registry: Registry, name: str, options: dict) -> Method:
        kind = registry.module_dict.get(options.get("type"))
        if kind is None:
            kinds = ", ".join(sorted(registry.module_dict))
            raise InputError(f"{registry.name} {name}: type must be one of {kinds}")
        shared = dict(scale=self.scale, device=self.device, rgb=registry is UPSCALERS)
        taken = inspect.signature(kind).parameters
        try:
            return registry.build(
                {k: shared[k] for k in shared if k in taken} | options
            )
        except (TypeError, InputError) as error:
            raise InputError(f"{registry.name} {name}: {error}") from error

    def _check(self) -> list[str]:
        """Refuse what would give wrong results or lose files; list what is absent."""
        folders = [dataset.root for dataset in self.datasets.values()]
        missing = [
            f"dataset {name}: {line}"
            for name, dataset in self.datasets.items()
            for line in absent(dataset.root)
        ]
        methods = [
            *((f"upscaler {n}", self.upscaler(n), [n]) for n in self.upscalers),
            *((f"detector {n}", self.detector(n), self.inputs) for n in self.detectors),
        ]
        for label, method, inputs in methods:
            places = self.places(inputs)
            missing += [f"{label}: {line}" for line in method.missing(places)]
            if isinstance(method, Results):
                folders += (own := {method.path(place) for place in places})
                if len(own) < len(places):
                    raise InputError(
                        f"{label}: each cell needs a folder of its own. Put "
                        f"{{dataset}} and {{upscaler}} in {method.folder}."
                    )
        work_dir = self.work_dir.resolve()
        for folder in map(Path.resolve, folders):
            if folder.is_relative_to(work_dir) or work_dir.is_relative_to(folder):
                raise InputError(
                    f"The work folder {work_dir} overlaps the input {folder}. "
                    "Choose another --work-dir."
                )
        return missing


def _named(cfg: Config, key: str, reserved: tuple[str, ...] = ()) -> dict[str, dict]:
    """A config's entries by name, less those set to ``None``."""
    entries = cfg.get(key) or {}
    if not isinstance(entries, Mapping) or not all(
        isinstance(entry, Mapping | None) for entry in entries.values()
    ):
        raise InputError(f"{key} must look like dict(name=dict(...), ...)")
    entries = {str(name): dict(entry) for name, entry in entries.items() if entry}
    taken = set(reserved)
    for name in entries:
        if not _FOLDER_NAME.fullmatch(name) or name.casefold() in taken:
            raise InputError(f"{key}: '{name}' cannot name a folder of its own")
        taken.add(name.casefold())
    return entries


def _dataset(name: str, options: dict) -> Dataset:
    others = {"protocol", "split", "splits"}
    if options.keys() - others != {"root"}:
        raise InputError(
            f"dataset {name}: takes root, and any of {', '.join(sorted(others))}"
        )
    return Dataset(name, Path(options.pop("root")).expanduser(), **options)
