"""Reading ground-truth masks in whatever encoding they were saved."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from mmvcod.errors import InputError
from mmvcod.media.images import is_deep, open_image, to_8bit

GREY_THRESHOLD = 128  # PySODMetrics' and the MATLAB toolboxes' cut
MAX_LABELS = 32  # more levels than this make a grey map, not a label map
GREY_TOLERANCE = 24  # how far JPEG pulls the channels of a grey pixel apart


def read_mask(path: Path | str) -> np.ndarray:
    """Read a mask as bool, ``(H, W)``. docs/data.md lists the encodings."""
    with open_image(path) as image:
        lossy = image.format in ("JPEG", "MPO")
        if image.mode == "1":
            return np.asarray(image.convert("L")) > 0
        if image.mode == "L":
            return _from_grey(np.asarray(image), path, lossy)
        if is_deep(image):
            return _from_grey(to_8bit(np.asarray(image)), path, lossy)
        if image.mode == "P" and _holds_labels(image):
            return np.asarray(image) > 0
        return _from_colour(np.asarray(image.convert("RGBA")), path, lossy)


def _holds_labels(image: Image.Image) -> bool:
    """Whether a palette's indices are object numbers, not shades of a picture."""
    palette = np.zeros((256, 3), np.int16)
    listed = np.reshape(image.getpalette() or [], (-1, 3))
    palette[: len(listed)] = listed
    used = np.flatnonzero(image.histogram())
    colours = palette[used]
    if not colours.any():  # saved with no palette at all
        return not palette.any()
    is_grey = np.ptp(colours, axis=1).max() <= GREY_TOLERANCE
    black_is_background = not palette[0].any() or colours.any(axis=1).all()
    return bool(not is_grey and black_is_background and len(used) <= MAX_LABELS)


def _from_colour(rgba: np.ndarray, path: Path | str, lossy: bool) -> np.ndarray:
    red, green, blue, alpha = cv2.split(rgba)
    brightest = cv2.max(cv2.max(red, green), blue)
    darkest = cv2.min(cv2.min(red, green), blue)
    is_grey = (brightest - darkest).max() <= GREY_TOLERANCE
    is_uniform = brightest.min() == brightest.max()

    if alpha.min() < alpha.max():
        if is_uniform or not is_grey:  # a stencil, an overlay or a cut-out
            return alpha > alpha.max() // 2
        brightest = np.where(alpha > 0, brightest, 0).astype(np.uint8)
    elif is_uniform and alpha.max() == 0:
        return np.zeros(alpha.shape, bool)
    if is_grey:
        return _from_grey(brightest, path, lossy)

    if not is_uniform and brightest.min() > GREY_TOLERANCE:
        raise InputError(
            f"{path}: a colour mask with no black, so its background is unclear. "
            "Save the background as black."
        )
    if lossy or len(_levels(brightest)[0]) > MAX_LABELS:  # soft edges
        return brightest > brightest.max() // 2
    return brightest > 0


def _from_grey(grey: np.ndarray, path: Path | str, lossy: bool) -> np.ndarray:
    if lossy:
        return grey > GREY_THRESHOLD
    levels, counts = _levels(grey)
    if levels[-1] <= GREY_THRESHOLD:
        if len(levels) > MAX_LABELS:
            raise InputError(
                f"{path}: {len(levels)} grey levels, none above {GREY_THRESHOLD}, so "
                "it is neither a label map nor a grey mask. Save it as 0 and 255."
            )
        return grey > 0
    labels = (levels > 0) & (levels < MAX_LABELS)
    only_labels_and_void = np.isin(levels[~labels], (0, 255)).all()
    if only_labels_and_void and counts[labels].sum() > counts[-1]:
        raise InputError(
            f"{path}: holds both small labels and 255, so the object is unclear. "
            "Save it as 0 and 255."
        )
    return grey > GREY_THRESHOLD


def _levels(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values that occur, rising, and how often."""
    white = cv2.countNonZero(cv2.compare(grey, np.full_like(grey, 255), cv2.CMP_EQ))
    if white == cv2.countNonZero(grey):  # the usual case, at far less cost
        counts: np.ndarray = np.zeros(256)
        counts[[0, 255]] = grey.size - white, white
    else:
        counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    levels = np.flatnonzero(counts)
    return levels, counts[levels]
