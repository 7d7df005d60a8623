"""MATLAB's bicubic ``imresize``, by whole factors.

Pillow has the same kernel (Keys, a = -0.5, widened when shrinking), and also
rounds to bytes between its two passes. MATLAB differs in mirroring the image at
its edges, and in always making the vertical pass first.
"""

import numpy as np
from PIL import Image

from mmvcod.errors import InputError

SCALES = (2, 3, 4)
_REACH = 2  # of the kernel, in pixels of the smaller image


def check_scale(scale: object) -> None:
    if not isinstance(scale, int) or scale not in SCALES:
        raise InputError(f"The scale must be 2, 3 or 4, not {scale!r}")


def reduce(pixels: np.ndarray, scale: int) -> np.ndarray:
    """Shrink a grey or RGB uint8 image to ``ceil(H / scale), ceil(W / scale)``.

    Each new pixel stands for one ``scale`` x ``scale`` block, counted from the
    top left, so nothing shifts where the last block is not full.
    """
    height, width = (-(-side // scale) for side in pixels.shape[:2])
    box = (height * scale, width * scale)
    return _resize(pixels, box, (height, width), (_REACH + 1) * scale)


def enlarge(pixels: np.ndarray, scale: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    return _resize(pixels, (height, width), (height * scale, width * scale), _REACH)


def _resize(
    pixels: np.ndarray, box: tuple[int, int], shape: tuple[int, int], margin: int
) -> np.ndarray:
    """Resample the top-left ``box`` to ``shape``. Both are ``(H, W)``."""
    margins = [(margin, margin)] * 2 + [(0, 0)] * (pixels.ndim - 2)
    image = Image.fromarray(np.pad(pixels, margins, "symmetric"))
    bicubic, bottom, right = Image.Resampling.BICUBIC, margin + box[0], margin + box[1]
    image = image.resize(
        (image.width, shape[0]), bicubic, (0, margin, image.width, bottom)
    )
    return np.array(image.resize(shape[::-1], bicubic, (margin, 0, right, shape[0])))
