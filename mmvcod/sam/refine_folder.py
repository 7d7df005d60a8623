"""Refining one sequence's saved maps."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmvcod.data.footage import find_footage
from mmvcod.data.pairing import image_folders, pair_names
from mmvcod.errors import InputError, some
from mmvcod.media.files import write_json
from mmvcod.media.images import read_frame, read_map, write_image
from mmvcod.media.maps import are_label_maps, read_prediction
from mmvcod.media.records import claim_folder
from mmvcod.media.video_frames import index_video, read_video_frame
from mmvcod.sam.prompts import digest
from mmvcod.sam.refiner import Refiner

_RECORD = ".refining.json"  # there only while the folder is unfinished


class SavedMaps:
    """A folder of maps paired with their frames, checked before any model is loaded.

    Args:
        frames: A video, or a folder of frames. Frames with no map are passed over.
        pred: The maps' folder, or one input's folder from ``mmvcod predict``.
        out: Where the refined maps will go, under the same names.
        overwrite: Start afresh, and replace files there. Without it, a stopped run
            on the same inputs goes on.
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
        self._out = out
        stats = [(folder / name).stat() for name in maps]
        stamps = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
        self._inputs = digest([footage.signature(), maps, stamps])
        self._kept_names = [] if overwrite else maps
        self._check_output()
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
        self._labels = are_label_maps([path for _, path in self._pairs])

    def __len__(self) -> int:
        return len(self._pairs)

    def refine(self, refiner: Refiner) -> int:
        """Save every refined map, and count those that differ from the detector's."""
        with claim_folder(self._out, "refine"):
            self._check_output()  # another run may have written there meanwhile
            return self._refine(refiner)

    def _check_output(self) -> None:
        self._taken = [name for name in self._kept_names if (self._out / name).exists()]
        self._stopped = self._stopped_run() if self._taken else None
        if self._taken and not self._stopped:
            raise self._refusal("")

    def _refine(self, refiner: Refiner) -> int:
        fingerprint = refiner.fingerprint()
        if self._stopped and self._stopped["refiner"] != fingerprint:
            raise self._refusal(", from other SAM 2 weights")
        targets = [self._out / path.name for _, path in self._pairs]
        for target in () if self._stopped else targets:
            target.unlink(missing_ok=True)  # so that every map there is this run's
        write_json(self._out / _RECORD, dict(inputs=self._inputs, refiner=fingerprint))

        done = [*map(Path.exists, targets), False].index(False)
        start = done - done % refiner.window  # a map depends on its whole window
        refined = refiner(self._read(start))
        bar = tqdm(refined, "refining", len(self), False, unit="frame", initial=start)
        for target, values in zip(targets[start:], bar, strict=True):
            if not target.exists():
                write_image(target, values)
        changed = sum(
            not np.array_equal(self._read_map(path), read_map(target))
            for (_, path), target in zip(self._pairs, targets, strict=True)
        )
        (self._out / _RECORD).unlink()
        return changed

    def _stopped_run(self) -> dict | None:
        with suppress(FileNotFoundError, ValueError):
            record = json.loads((self._out / _RECORD).read_bytes())
            if record["inputs"] == self._inputs:
                return record
        return None

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{self._out}: already holds {some(self._taken, 2)}{cause}. "
            "Choose another --out, or replace them with --overwrite."
        )

    def _read_map(self, path: Path) -> np.ndarray:
        """Undo the stretch of ``test --out``, which makes any frame look certain."""
        pixels, peak = read_prediction(path, self._labels)
        return cv2.convertScaleAbs(pixels, alpha=255 * peak / max(int(pixels.max()), 1))

    def _read(self, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for source, path in self._pairs[start:]:
            values = self._read_map(path)
            if isinstance(source, Path):
                yield read_frame(source, values.shape), values
            else:
                yield read_video_frame(source), values
