"""Telling a person's work on a frame from ours, and never writing over it."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from mmvcod.annotation.folder import AnnotationFolder
from mmvcod.annotation.labelme import LabelFile
from mmvcod.data.pairing import pair_names
from mmvcod.errors import InputError, some
from mmvcod.media.files import atomic_path
from mmvcod.media.images import open_image
from mmvcod.media.masks import read_mask
from mmvcod.sam.prompts import Prompt, digest, to_runs


class FrameFiles:
    """A frame's mask and LabelMe file as they are now.

    Attributes:
        review: ``corrected``, ``checked``, or empty. After either, the frame holds
            no object but those in ``prompts``.
        prompts: By object, from these files or else from command lines.
    """

    def __init__(self, folder: AnnotationFolder, position: int) -> None:
        self._image = folder.frames[position].image
        self._mask_path = folder.mask_path(position)
        self._shape = folder.shape
        self._labels = labels = LabelFile(folder.label_path(position), folder.shape)
        self._stamp, self._painted = "", None
        if self._mask_path.exists():
            mask = read_sized_mask(self._mask_path, folder.shape)
            with open_image(self._mask_path) as image:
                self._stamp = image.info.get("mmvcod", "")
            if not self._stamp.endswith(digest(to_runs(mask))):
                self._painted = mask

        masks, pointers = labels.masks, labels.pointers
        self.review = "corrected" if labels.edited else "checked" * labels.checked
        if self._painted is not None:
            if labels.edited and (self._union(masks) != self._painted).any():
                raise InputError(
                    f"{self._mask_path} and {labels.path} have both been corrected, "
                    "and differ. Delete the one that is out of date."
                )
            masks = _share_out(self._painted, masks or {folder.main: self._painted})
            pointers = {}
            self.review = "corrected"
        if self.review:
            drawn = {name: Prompt(to_runs(mask)) for name, mask in masks.items()}
            self.prompts = pointers | drawn
        else:
            self.prompts = folder.given.get(position, {}) | pointers

    def write(self, masks: dict[str, np.ndarray], source: str) -> None:
        """Bring up to date whichever of the two files is not a person's."""
        if not self._labels.edited and not self._labels.checked:
            self._labels.write(masks, self._image, source)
        union = self._union(masks)
        stamp = f"{source} {digest(to_runs(union))}"
        if self._painted is None and stamp != self._stamp:
            # Inside the file, so that no crash can part a mask from its stamp.
            text = PngImagePlugin.PngInfo()
            text.add_text("mmvcod", stamp)
            with atomic_path(self._mask_path) as partial:
                Image.fromarray(union * np.uint8(255)).save(partial, pnginfo=text)

    def _union(self, masks: dict[str, np.ndarray]) -> np.ndarray:
        return np.any([np.zeros(self._shape, bool), *masks.values()], axis=0)


def read_sized_mask(path: Path, shape: tuple[int, int]) -> np.ndarray:
    mask = read_mask(path)
    if mask.shape != shape:
        raise InputError(
            f"{path}: is {mask.shape[1]}x{mask.shape[0]}, "
            f"its frame {shape[1]}x{shape[0]}"
        )
    return mask


def _share_out(
    painted: np.ndarray, outlined: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """A painted mask names no objects, so each pixel goes to the nearest outline."""
    distances = [
        cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
        for mask in outlined.values()
    ]
    nearest = np.argmin(distances, axis=0)
    return {name: painted & (nearest == at) for at, name in enumerate(outlined)}


def import_labels(folder: AnnotationFolder, source: Path) -> None:
    """Copy in the LabelMe files of another folder in which a person drew something."""
    files = sorted(file.name for file in source.glob("[!.]*.json"))
    if not files:
        raise InputError(f"{source}: holds no LabelMe files")
    paired = pair_names([frame.image for frame in folder.frames], files, source)
    if strays := sorted(set(files) - set(paired.values())):
        raise InputError(f"{source}: {some(strays)} fit no frame of {folder.path}")
    for position, frame in enumerate(folder.frames):
        if frame.image not in paired:
            continue
        theirs = LabelFile(source / paired[frame.image], folder.shape)
        ours = LabelFile(folder.label_path(position), folder.shape)
        if _work(theirs) in (None, _work(ours)):
            continue
        if _work(ours):
            raise InputError(
                f"{ours.path} and {theirs.path} have both been corrected, and differ. "
                "Delete the one that is out of date."
            )
        theirs.save(ours.path, frame.image)


def _work(labels: LabelFile) -> tuple | None:
    """What a person has put in a file, if anything."""
    if labels.edited or labels.checked:
        return labels.pointers, {n: to_runs(m) for n, m in labels.masks.items()}
    return (labels.pointers,) if labels.pointers else None
