"""Letting a pipeline name mmseg's own loaders."""

from collections.abc import Iterable
from typing import Any

# mmseg's inference tools look for these names. Its loaders cannot read video files,
# though, and they take a mask's 255 for the ignore index.
_OUR_LOADERS = {"LoadImageFromFile": "LoadFrame", "LoadAnnotations": "LoadMask"}


def with_our_loaders(pipeline: Iterable[Any]) -> list[Any]:
    """Replace each of mmseg's loaders that has no option turned on."""
    return [
        dict(type=_OUR_LOADERS[step["type"]]) if _is_plain_loader(step) else step
        for step in pipeline
    ]


def _is_plain_loader(step: Any) -> bool:
    if not isinstance(step, dict) or step["type"] not in _OUR_LOADERS:
        return False
    return not any(value for key, value in step.items() if key != "type")
