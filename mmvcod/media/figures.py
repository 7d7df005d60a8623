"""Saving matplotlib figures."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from mmvcod.media.files import atomic_path

PLAIN_TEXT: Any = {"text.parse_math": False}  # a name may hold dollar signs


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=120, format=path.suffix[1:] or "png")
