"""Refining one sequence's saved maps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmvcod.annotation.refiner import Refiner
from mmvcod.errors import InputError, some
from mmvcod.io.footage import find_footage
from mmvcod.io.images import read_frame, read_map, write_image
from mmvcod.io.pairing import image_folders, pair_names
from mmvcod.io.video_frames import index_video, read_video_frame


class SavedMaps:
    """A folder of maps paired with their frames, checked before any model is loaded.

    Args:
        frames: A video, or a folder of frames. Frames with no map are passed over.
        pred: The maps' folder, or one input's folder from ``mmvcod predict``.
        out: Where the refined maps will go, under the same names.
        overwrite: They may replace files there.
    """

    def __init__(
        self, frames: Path, pred: Path, out: Path, overwrite: bool = False
    ) -> None:
        footage, *others = find_footage(frames, stills=False)
        folder = pred / "masks" if (pred / "masks").is_dir() else pred
        maps = image_folders(folder).get(folder)
        if others or not maps:
            raise InputError(
                f"{frames if others else pred}: give the folder of one sequence's "
                f"{'frames' if others else 'maps'}"
            )
        if out.resolve() in (folder.resolve(), footage.path.resolve()):
            raise InputError(f"--out {out}: holds the input. Name another folder.")
        if not overwrite and (
            taken := [name for name in maps if (out / name).exists()]
        ):
            raise InputError(
                f"{out}: already holds {some(taken, 2)}. "
                "Choose another --out, or replace them with --overwrite."
            )
        sources: dict = {file.name: file for file in footage.files} or {
            f"{address.number:06d}.png": address
            for address in index_video(footage.path)
        }
        paired = pair_names(list(sources), maps, folder)
        if strays := sorted(set(maps) - set(paired.values())):
            raise InputError(f"{folder}: {some(strays)} fit no frame of {footage.path}")
        self._pairs = [
            (sources[name], folder / paired[name]) for name in sources if name in paired
        ]
        self._out = out

    def __len__(self) -> int:
        return len(self._pairs)

    def refine(self, refiner: Refiner) -> int:
        """Save every refined map, and count those that differ from the detector's."""
        changed = 0
        refined = tqdm(
            refiner(self._read()), "refining", len(self), False, unit="frame"
        )
        for (_, path), values in zip(self._pairs, refined, strict=True):
            changed += not np.array_equal(values, read_map(path))
            write_image(self._out / path.name, values)
        return changed

    def _read(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for source, path in self._pairs:
            values = read_map(path)
            if isinstance(source, Path):
                yield read_frame(source, values.shape), values
            else:
                yield read_video_frame(source), values
