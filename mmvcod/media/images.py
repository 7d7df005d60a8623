"""Reading and writing frames and probability maps."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from mmvcod.errors import InputError
from mmvcod.media.files import atomic_path
from mmvcod.media.limits import FRAME_LIMIT, check_frame_size

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"})


@contextmanager
def open_image(path: Path | str) -> Iterator[Image.Image]:
    """Open an image, naming the file if it turns out to be unreadable.

    Pillow does the decoding because OpenCV pads a cut-off JPEG with grey
    instead of failing.
    """
    try:
        with Image.open(path) as image:
            check_frame_size(*image.size, path)
            yield image
    except Image.DecompressionBombError as error:  # Pillow's own limit is above ours
        raise InputError(f"{path}: is past {FRAME_LIMIT}. Scale it down.") from error
    except (OSError, SyntaxError) as error:
        raise InputError(f"{path}: cannot be read as an image ({error})") from error


def is_deep(image: Image.Image) -> bool:
    """Whether the image is one channel of more than 8 bits."""
    return image.mode.startswith(("I", "F"))


def to_8bit(values: np.ndarray) -> np.ndarray:
    """Scale 16-bit integers, or floats from 0 to 1, to bytes."""
    if values.dtype.kind == "f" and values.max() <= 1:
        values = values * 255
    elif values.max() > 255:
        values = values / 257
    return np.rint(values).clip(0, 255).astype(np.uint8)


def read_frame(
    path: Path | str, mask_shape: tuple[int, ...] | None = None
) -> np.ndarray:
    """Read a frame as upright RGB uint8, ``(H, W, 3)``.

    Args:
        path: The image file.
        mask_shape: The shape of the frame's mask. A mask that fits only the
            stored pixels was drawn on them, so EXIF rotation is then left out.
    """
    with open_image(path) as stored:
        is_upright = stored.getexif().get(ExifTags.Base.Orientation, 1) == 1
        image = stored if is_upright else ImageOps.exif_transpose(stored)  # it copies
        if image.size != stored.size and stored.size[::-1] == mask_shape:
            image = stored
        if is_deep(image):
            image = Image.fromarray(to_8bit(np.asarray(image)))
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_map(path: Path | str) -> np.ndarray:
    """Read a prediction map as uint8, ``(H, W)``."""
    with open_image(path) as image:
        if is_deep(image):
            return to_8bit(np.asarray(image))
        return np.asarray(image if image.mode == "L" else image.convert("L"))


def resize_to(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize bilinearly to ``shape[:2]``, which is ``(H, W)``."""
    if pixels.shape[:2] == shape[:2]:
        return pixels
    return cv2.resize(pixels, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def write_image(path: Path, pixels: np.ndarray) -> None:
    """Write a grey or RGB uint8 array in the format that the suffix names."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    with atomic_path(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())
