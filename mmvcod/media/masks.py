"""Reading ground-truth masks in whatever encoding they were saved."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from mmvcod.errors import InputError
from mmvcod.media.images import is_deep, open_image, to_8bit
from mmvcod.media.plain_images import read_plain_png

GREY_THRESHOLD = 128  # PySODMetrics' and the MATLAB toolboxes' cut
MAX_LABELS = 32  # more levels than this make a grey map, not a label map
VOID = 255  # among object numbers, DAVIS and mmseg mark unlabelled pixels with it
GREY_TOLERANCE = 24  # how far JPEG pulls the channels of a grey pixel apart


def read_mask(path: Path | str) -> np.ndarray:
    """Read a mask as upright bool, ``(H, W)``. docs/data.md lists the encodings."""
    if (grey := read_plain_png(path, "L")) is not None:
        return _from_grey(grey, path, lossy=False)
    with open_image(path) as image:
        if _is_turned(image):
            ImageOps.exif_transpose(image, in_place=True)
        lossy = image.format in ("JPEG", "MPO")
        if image.mode == "1":
            return np.asarray(image.convert("L")) > 0
        if image.mode == "L":
            return _from_grey(np.asarray(image), path, lossy)
        if is_deep(image):
            return _from_grey(to_8bit(np.asarray(image)), path, lossy)
        if image.mode == "P" and holds_labels(image):
            indices = np.asarray(image)
            void = VOID if has_void(indices) else 0
            return (indices > 0) & (indices != void)
        return _from_colour(np.asarray(image.convert("RGBA")), path, lossy)


def mask_shape(path: Path | str) -> tuple[int, int]:
    """The ``(H, W)`` that ``read_mask`` gives, from the header where that tells."""
    with open_image(path) as image:
        if _is_turned(image):
            ImageOps.exif_transpose(image, in_place=True)
        return image.height, image.width


def has_void(values: np.ndarray) -> bool:
    """Whether a uint8 mask holds object numbers beside 255, which then means void.

    A few small values in a 0/255 mask are noise, and lie in its background.
    """
    levels, counts = _levels(values)
    labels = (levels > 0) & (levels < MAX_LABELS)
    others = set(levels[~labels]) - {0}
    if others != {VOID} or not labels.any():
        return False
    surrounded = cv2.erode(values, np.ones((3, 3), np.uint8)) > 0
    return bool(counts[labels].sum() > counts[-1] or (values[surrounded] < VOID).any())


def _is_turned(image: Image.Image) -> bool:
    # A PNG's own getexif() would decode it, to look for a tag after the pixels.
    return Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1) != 1


def holds_labels(image: Image.Image) -> bool:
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
    levels, _ = _levels(grey)
    if levels[-1] <= GREY_THRESHOLD:
        if len(levels) > MAX_LABELS:
            raise InputError(
                f"{path}: {len(levels)} grey levels, none above {GREY_THRESHOLD}, so "
                "it is neither a label map nor a grey mask. Save it as 0 and 255."
            )
        return grey > 0
    if ((levels > 0) & (levels < MAX_LABELS)).any() and has_void(grey):
        raise InputError(
            f"{path}: holds both small labels and 255, so the object is unclear. "
            "Save the object as 255 and everything else as 0."
        )
    return grey > GREY_THRESHOLD


def _levels(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values that occur, rising, and how often."""
    white = np.count_nonzero(grey == 255)
    if white == cv2.countNonZero(grey):  # the usual case, at far less cost
        counts: np.ndarray = np.zeros(256)
        counts[[0, 255]] = grey.size - white, white
    else:
        counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    levels = np.flatnonzero(counts)
    return levels, counts[levels]
