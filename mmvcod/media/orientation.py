"""Turning and mirroring a video's frames as the file asks of players."""

import av
import numpy as np


def upright(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
    a, b, c, d = _display_matrix(frame)
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


def upright_shape(frame: av.VideoFrame) -> tuple[int, int]:
    a, b, _, _ = _display_matrix(frame)
    shape = frame.height, frame.width
    return shape[::-1] if abs(b) > abs(a) else shape


def is_mirrored(frame: av.VideoFrame) -> bool:
    a, b, c, d = _display_matrix(frame)
    return a * d < b * c


def _display_matrix(frame: av.VideoFrame) -> list[int]:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return [1, 0, 0, 1]
    return np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].tolist()
