"""Enlarging an image in overlapping tiles."""

from collections.abc import Callable

import numpy as np

Enlarge = Callable[[np.ndarray], np.ndarray]


def in_tiles(
    enlarge: Enlarge, pixels: np.ndarray, scale: int, tile: int, overlap: int
) -> np.ndarray:
    """Apply ``enlarge`` to at most ``tile`` x ``tile`` uint8 pixels at a time.

    Each tile gives up the third of the overlap next to its edge, where it lacked
    context. Across the middle third, one tile fades into the next.
    """

    def along(axis: int, work: Enlarge, image: np.ndarray) -> np.ndarray:
        length = image.shape[axis]
        if length <= tile:
            return work(image)
        dropped = overlap // 3 * scale
        faded = overlap * scale - dropped
        fade = np.linspace(0, 1, faded - dropped + 2, dtype=np.float32)
        fade = fade[1:-1, None, None]
        shape = (image.shape[0] * scale, image.shape[1] * scale, image.shape[2])
        result = np.empty(shape, np.uint8)
        for start in range(0, length - overlap, tile - overlap):
            window = (slice(None),) * axis + (slice(start, start + tile),)
            part = work(image[window]).swapaxes(0, axis)
            target = result.swapaxes(0, axis)[start * scale :][: len(part)]
            if start:
                old, new = target[dropped:faded], part[dropped:faded]
                target[dropped:faded] = np.rint(old * (1 - fade) + new * fade)
                target[faded:] = part[faded:]
            else:
                target[:] = part
        return result

    return along(0, lambda strip: along(1, enlarge, strip), pixels)
