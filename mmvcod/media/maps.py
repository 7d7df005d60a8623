"""Reading any method's prediction maps, and writing ours."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps, PngImagePlugin

from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path
from mmvcod.media.images import is_deep, open_image, to_8bit
from mmvcod.media.masks import GREY_TOLERANCE, MAX_LABELS, holds_labels
from mmvcod.media.plain_images import read_plain_png

_RANGE_KEY = "probability_range"
_SAMPLED = 64  # maps that decide how a method's folder is read


class Prediction(NamedTuple):
    """A map, uint8 ``(H, W)``, and the highest probability that the method gave."""

    pixels: np.ndarray
    peak: float


def read_prediction(path: Path | str, labels: bool = False) -> Prediction:
    """Read a map in any encoding that docs/evaluation.md lists.

    Args:
        path: The image file.
        labels: Small grey values number objects; see ``are_label_maps``.
    """
    pixels, stated_range = read_plain_png(path, "L"), None
    if pixels is None:
        with open_image(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            pixels, stated_range = _to_grey(image, path), image.info.get(_RANGE_KEY)
    highest = int(pixels.max())
    if labels and 0 < highest < MAX_LABELS:
        return Prediction((pixels > 0) * np.uint8(255), 1.0)
    with suppress(ValueError):
        _, high = map(float, str(stated_range).split())
        return Prediction(pixels, high)
    return Prediction(pixels, highest / 255)


def write_prediction(path: Path, pixels: np.ndarray, low: float, high: float) -> None:
    """Save a stretched map as PNG, with the range of its probabilities as a tag."""
    tags = PngImagePlugin.PngInfo()
    tags.add_text(_RANGE_KEY, f"{low!r} {high!r}")
    with atomic_path(path) as partial:
        Image.fromarray(pixels).save(partial, "PNG", pnginfo=tags, compress_level=1)


def are_label_maps(paths: Sequence[Path]) -> bool:
    """Whether a method saved object numbers, such as 0 to 3, not probabilities.

    One faint map can look like labels, so a sample of the method's maps decides.
    """
    votes = []
    for path in paths[:: -(-len(paths) // _SAMPLED) or 1]:
        pixels = read_prediction(path).pixels
        if pixels.max() >= MAX_LABELS:
            return False
        if pixels.any():
            votes.append(_looks_like_labels(pixels))
    return 2 * sum(votes) > len(votes)


def _looks_like_labels(pixels: np.ndarray) -> bool:
    """Labels are flat regions on 0. Probabilities are noisy, or rise in steps of 1."""
    steps = np.abs(np.diff(pixels.astype(np.int8), axis=1))
    edges = np.count_nonzero(steps)
    is_flat = pixels.min() == 0 and 4 * edges < 3 * np.count_nonzero(pixels)
    return bool(
        is_flat and (pixels.max() == 1 or 10 * np.count_nonzero(steps > 1) > edges)
    )


def _to_grey(image: Image.Image, path: Path | str) -> np.ndarray:
    if image.mode in ("L", "1"):
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    if is_deep(image):
        return to_8bit(np.asarray(image))
    if image.mode == "P" and holds_labels(image):
        return (np.asarray(image) > 0) * np.uint8(255)

    rgba = np.asarray(image.convert("RGBA"))
    red, green, blue, alpha = cv2.split(rgba)
    brightest = cv2.max(cv2.max(red, green), blue)
    is_grey = (brightest - cv2.min(cv2.min(red, green), blue)).max() <= GREY_TOLERANCE
    if alpha.min() < alpha.max() or not alpha.any():
        holds_grey = is_grey and brightest.min() < brightest.max()
        return cv2.min(brightest, alpha) if holds_grey else alpha
    if is_grey:
        return np.asarray(image.convert("L"))
    if brightest.min() == 0 and image.convert("RGB").getcolors(MAX_LABELS):
        return (brightest > 0) * np.uint8(255)
    if sum(bool(channel.any()) for channel in (red, green, blue)) == 1:
        return brightest
    raise InputError(
        f"{path}: is a colour picture, not a prediction map. Save maps in grey."
    )
