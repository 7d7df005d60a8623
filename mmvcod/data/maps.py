"""Finding a method's prediction maps for the masks of a dataset."""

from pathlib import Path

from mmvcod.data.layouts import FRAME_FOLDERS, MASK_FOLDERS
from mmvcod.data.pairing import image_folders, pair_names
from mmvcod.data.results_records import current_results
from mmvcod.data.sequences import Sequence
from mmvcod.errors import InputError, some

_MAP_FOLDERS = MASK_FOLDERS | {"pred", "preds", "prediction", "predictions", "maps"}


class MapFinder:
    """The maps under one folder: ``<sequence>/``, ``<sequence>/masks/`` or flat.

    Some methods copy the dataset's layout, and save maps in ``<sequence>/Imgs/``.
    Such a folder counts only where the sequence has no other.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._files = image_folders(root)
        if not self._files:
            raise InputError(f"{root}: holds no prediction maps")
        self._by_ending: dict[str, list[Path]] = {}
        in_frame_folders: dict[str, list[Path]] = {}
        for folder in self._files:
            parts = [part.casefold() for part in folder.relative_to(root).parts]
            index = self._by_ending
            if parts and parts[-1] in FRAME_FOLDERS:
                index = in_frame_folders
            while parts and parts[-1] in _MAP_FOLDERS | FRAME_FOLDERS:
                parts.pop()
            for start in range(len(parts) or 1):
                index.setdefault("/".join(parts[start:]), []).append(folder)
        self._by_ending = in_frame_folders | self._by_ending

    def pair(self, sequence: Sequence, alone: bool) -> tuple[Path, dict[str, str]]:
        """The sequence's folder of maps, and the map's name for each mask's name.

        Args:
            sequence: A sequence with masks.
            alone: The dataset has no other, so its maps need no folder of theirs.
        """
        folders = self._by_ending.get(sequence.name.casefold(), [])
        if not folders and (alone or sequence.flat or sequence.stills):
            folders = self._by_ending.get("", [])
        if not folders and not sequence.name:
            folders = list(self._files)
        if not folders:
            return self.root / sequence.name, {}
        if len(folders) > 1:
            raise InputError(
                f"{some(folders)} could each hold the maps of "
                f"{sequence.name or 'the dataset'}. Give one method's own folder."
            )
        folder = folders[0]
        if len(folder.relative_to(self.root).parts) > 1:  # not named by the user
            folder = current_results(folder, sequence.video or sequence.image_dir)
        masks = [frame.mask for frame in sequence.frames if frame.mask]
        return folder, pair_names(masks, self._files.get(folder, []), folder)
