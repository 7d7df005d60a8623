"""A model that is loaded only once a frame needs it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import mmvcod
from mmvcod.inference.results.content import digest, stamp

if TYPE_CHECKING:
    from mmvcod.inference.predictor import Predictor


class ModelSource:
    """Lets a run with nothing to compute end without importing torch.

    Args:
        build: Gives the predictor.
        request: What ``describe_request`` says of it. A run that repeats a request
            takes over the settings of the run before.

    Attributes:
        settings: What the maps depend on. Loading corrects any that were recalled.
    """

    def __init__(
        self, build: Callable[[], "Predictor"], request: str | None = None
    ) -> None:
        self._build, self._request = build, request
        self._predictor: Predictor | None = None
        self.settings: dict = {}

    def recall(self, record: dict) -> None:
        """Take the settings from what ``remembered`` gave, or else load the model."""
        if self._request and record.get("request") == self._request:
            self.settings = record["settings"]
        else:
            self.load()

    def remembered(self) -> dict:
        return dict(request=self._request, settings=self.settings)

    def load(self) -> "Predictor":
        if self._predictor is None:
            self._predictor = loaded = self._build()
            self.settings = loaded.settings() | dict(frame_side=loaded.needed_side)
        return self._predictor


def describe_request(options: dict, names: Iterable[str | None]) -> str:
    """A hash that changes with a model's options, its files, and mmvcod's own.

    Args:
        options: What the predictor is built with.
        names: Those options that may name a file or a folder.
    """
    package = Path(mmvcod.__file__).parent
    files = []
    for path in (package, package.parent / "configs", *map(Path, filter(None, names))):
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        files += [file for file in found if file.suffix != ".pyc" and file.is_file()]
    return digest(options, [stamp(file) for file in files])
