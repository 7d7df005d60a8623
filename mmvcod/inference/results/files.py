"""The files of one frame, and keeping whatever a person has changed among them."""

from itertools import chain, count
from pathlib import Path

from mmvcod.inference.results.content import file_hash
from mmvcod.inference.results.journal import mask_file


def overlay_file(name: str) -> str:
    return f"overlays/{name}.jpg"


def preview_files(name: str) -> tuple[str, str]:
    """The best frame of the run that starts with this frame, and its crop."""
    return f"previews/{name}.frame.jpg", f"previews/{name}.crop.jpg"


def frame_files(name: str) -> list[str]:
    return [mask_file(name), overlay_file(name), *preview_files(name)]


def is_edited(path: Path, written: str | None) -> bool:
    """Whether a file is there, and is not the one whose hash was ``written``."""
    return path.exists() and file_hash(path) != written


def clear(folder: Path, file: str, written: str | None) -> None:
    """Make room at a file's path: delete it if it is ours, else move it to edited/."""
    path = folder / file
    if is_edited(path, written):
        names = (f"{path.stem}-{number}{path.suffix}" for number in count(2))
        targets = (folder / "edited" / name for name in chain([path.name], names))
        target = next(each for each in targets if not each.exists())
        target.parent.mkdir(exist_ok=True)
        path.replace(target)
    path.unlink(missing_ok=True)
