"""From one clip of some footage to the figures of what a model does with it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from mmvcod.analysis.inner_figures import necks_figure, sampling_figure, strip_figure
from mmvcod.analysis.inner_maps import frames_to_show, inner_maps
from mmvcod.data.footage import FrameChoice, find_footage
from mmvcod.errors import InputError, some
from mmvcod.inference.loading import LoadedModel
from mmvcod.media.figures import save_figure
from mmvcod.media.images import IMAGE_SUFFIXES, read_map
from mmvcod.media.masks import read_mask


def inspect_clip(
    loaded: LoadedModel,
    source: Path,
    out: Path,
    choice: FrameChoice,
    truth: Path | None = None,
    others: dict[str, Path] | None = None,
    level: int | None = None,
    device: str | None = None,
) -> list[Path]:
    """Save ``strip.png``, and ``necks.png`` and ``sampling.png`` if there are necks.

    Args:
        loaded: The model.
        source: One video, or one folder of frames.
        out: The folder for the figures.
        choice: The frames to take; the clip is the first of them.
        truth: A folder of masks that are named like the frames.
        others: Other methods' names, each with such a folder of its maps.
        level: The pyramid level to show.
        device: By default a GPU if there is one.

    Returns:
        The files written.
    """
    footage, *more = find_footage(source)
    if more:
        found = some(each.path for each in (footage, *more))
        raise InputError(f"{source} holds several inputs. Give one of {found}.")
    choice = replace(choice, step=choice.step * loaded.clip.stride)
    chosen = list(islice(footage.frames(choice), frames_to_show(loaded)))
    frames, names = [each.pixels for each in chosen], [each.name for each in chosen]

    rows = {}
    if truth:
        rows["Truth"] = _row(truth, names, lambda file: read_mask(file) * np.uint8(255))
    for name, folder in (others or {}).items():
        rows[name] = _row(folder, names, read_map)
    maps = inner_maps(loaded, frames, level, device)
    rows["This model"] = maps.probabilities

    figures = dict(strip=strip_figure(frames, names, rows))
    if maps.attention or maps.alignment:
        figures["necks"] = necks_figure(frames, names, maps)
    if maps.alignment:
        figures["sampling"] = sampling_figure(
            frames, names, maps.probabilities, maps.alignment
        )
    for name, figure in figures.items():
        save_figure(figure, out / f"{name}.png")
    return [out / f"{name}.png" for name in figures]


def _row(folder: Path, names: list[str], read: Callable) -> list[np.ndarray]:
    images = (f for f in folder.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES)
    files = {file.stem: file for file in images}
    if absent := [name for name in names if name not in files]:
        raise InputError(
            f"{folder} has no image for the frames {some(absent)}. "
            "Choose frames that it has with --start and --step."
        )
    return [read(files[name]) for name in names]
