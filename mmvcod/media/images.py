"""Reading and writing frames and probability maps."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from mmvcod.errors import InputError
from mmvcod.media.files import write_bytes
from mmvcod.media.grey_levels import to_visible
from mmvcod.media.limits import FRAME_LIMIT, check_frame_size

_HEIF_SUFFIXES = (".heic", ".heif", ".hif")
IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".bmp", ".tif", ".tiff"}
    | {".webp", ".avif", ".jp2", ".pgm", ".ppm", *_HEIF_SUFFIXES}
)
JPEG_END = b"\xff\xd9"
_JPEG_BLOCK = 16  # rows


@contextmanager
def open_image(path: Path | str) -> Iterator[Image.Image]:
    """Open an image, naming the file if it turns out to be unreadable.

    Pillow does the decoding because OpenCV pads a cut-off JPEG with grey
    instead of failing.
    """
    if str(path).lower().endswith(_HEIF_SUFFIXES):
        from pillow_heif import register_heif_opener

        register_heif_opener()
    try:
        with Image.open(path) as image:
            check_frame_size(*image.size, path)
            yield image
    except Image.DecompressionBombError as error:  # Pillow's own limit is above ours
        raise InputError(f"{path}: is past {FRAME_LIMIT}. Scale it down.") from error
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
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
        return _shown(stored, Path(path), mask_shape)


def read_halved(path: Path, side: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    """Read a frame as ``halvings`` reduces it, with its full upright ``(H, W)``."""
    with open_image(path) as stored:
        width, height = stored.size
        times = halvings(width, height, side)
        shape = height >> times or 1, width >> times or 1
        if times:
            stored.draft(None, shape[::-1])  # a JPEG then decodes at that size
        drafted = stored.size
        pixels = _shown(stored, path)
    if pixels.shape[:2] != drafted[::-1]:  # it was turned
        width, height, shape = height, width, shape[::-1]
    if pixels.shape[:2] != shape:
        pixels = cv2.resize(pixels, shape[::-1], interpolation=cv2.INTER_AREA)
    return pixels, (height, width)


def halvings(width: int, height: int, side: int | None) -> int:
    """How often a frame can be halved while its longer side stays at least ``side``."""
    return max((max(width, height) // side).bit_length() - 1, 0) if side else 0


def _shown(
    stored: Image.Image, path: Path, mask_shape: tuple[int, ...] | None = None
) -> np.ndarray:
    try:
        stored.load()
    except OSError:
        if stored.format not in ("JPEG", "MPO"):
            raise
        stored = _ended_jpeg(path).resize(stored.size, Image.Resampling.BOX)
    if is_deep(stored):
        exif = stored.getexif()
        stored = Image.fromarray(to_visible(np.asarray(stored), path, _deep_values))
        stored.getexif().update(exif)
    is_upright = stored.getexif().get(ExifTags.Base.Orientation, 1) == 1
    image = stored if is_upright else ImageOps.exif_transpose(stored)  # it copies
    if image.size != stored.size and stored.size[::-1] == mask_shape:
        image = stored
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _deep_values(path: Path) -> np.ndarray | None:
    with open_image(path) as image:
        return np.asarray(image) if is_deep(image) else None


def _ended_jpeg(path: Path) -> Image.Image:
    """Decode a JPEG that lacks only its last bytes, as some trail cameras save them.

    The pixels that change with what is appended are those that the file lacks.
    """
    data = path.read_bytes().rstrip(b"\xff")
    image, other = (
        Image.open(BytesIO(data + filling + JPEG_END)) for filling in (b"", b"Z" * 512)
    )
    whole = np.s_[: max(image.height - _JPEG_BLOCK - 1, 1)]  # colour blends by a row
    if not np.array_equal(np.asarray(image)[whole], np.asarray(other)[whole]):
        raise OSError("the file is cut off")
    return image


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


def shrunk_to(pixels: np.ndarray, side: int, shortest: int = 1) -> np.ndarray:
    """A copy that is at most ``side`` long, and at least ``shortest`` wide."""
    scale = min(side / max(pixels.shape[:2]), 1)
    size = [max(round(length * scale), shortest) for length in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def encode_image(pixels: np.ndarray, suffix: str) -> bytes:
    """A grey or RGB uint8 array in the format that the suffix names."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(suffix, pixels)[1].tobytes()


def write_image(path: Path, pixels: np.ndarray) -> None:
    write_bytes(path, encode_image(pixels, path.suffix))
