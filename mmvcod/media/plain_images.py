"""Decoding ordinary PNGs and JPEGs in a third less time than Pillow takes."""

from pathlib import Path

import av
import cv2
import numpy as np
from PIL import ExifTags

from mmvcod.media.images import JPEG_END, open_image

_PIXEL_FORMATS = {"L": "gray", "RGB": "rgb24"}
_BIT_DEPTH = 24  # its place in the file
_PNG_END = b"IEND\xaeB`\x82"
_FEW_PIXELS = 2**16  # setting a decoder up costs more than it saves


def read_plain_png(path: Path | str, mode: str) -> np.ndarray | None:
    """The pixels of a whole 8-bit PNG with no tags, if it is ``L`` or ``RGB`` as asked.

    Any other file gives ``None``, and is left to the general readers.
    """
    if not str(path).lower().endswith(".png"):
        return None
    with open_image(path) as image:
        is_plain = image.format == "PNG" and set(image.info) <= {"dpi", "aspect"}
        if not is_plain or image.mode != mode:
            return None
        if image.width * image.height < _FEW_PIXELS:
            return None
        data = Path(path).read_bytes()
    has_late_tag = b"eXIf" in data[-(2**16) :]  # Pillow has read only the header
    if data[_BIT_DEPTH] != 8 or has_late_tag or not data.endswith(_PNG_END):
        return None
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count = 1  # workers are the parallelism, and may be forked
    try:
        (frame,) = decoder.decode(av.Packet(data))
    except (av.FFmpegError, ValueError):
        return None
    return frame.to_ndarray() if frame.format.name == _PIXEL_FORMATS[mode] else None


def read_plain_jpeg(path: Path | str) -> np.ndarray | None:
    """The RGB pixels of a whole, upright colour JPEG. Any other file gives ``None``."""
    with open_image(path) as image:
        if (image.format, image.mode) != ("JPEG", "RGB"):
            return None
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return None
        data = Path(path).read_bytes()
    if not data.endswith(JPEG_END):
        return None
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return None if pixels is None else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, pixels)
