"""Turning a decoded frame of any colour standard into ordinary RGB."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

# The codes of ITU-T H.273.
_PQ, _HLG = 16, 18
_BT2020_PRIMARIES = 9
_BT2020_MATRIX, _BT2020_CONSTANT_LUMINANCE = 9, 10

_WHITE = 203  # cd/m², the reference white of ITU-R BT.2408
_KNEE = 0.75  # of white; brighter light is compressed, not clipped
_HEADROOM = 4  # times white; no detail is kept above it
_GAMMA = 2.4
_LEVELS = 2**16
_TO_BT709 = np.array(  # ITU-R BT.2407, on linear light
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def to_standard_rgb(
    frame: av.VideoFrame, converter: VideoReformatter, halvings: int = 0
) -> np.ndarray:
    """RGB uint8 as an ordinary screen shows it, at ``1 / 2**halvings`` of the size."""
    if frame.colorspace == _BT2020_CONSTANT_LUMINANCE:
        frame.colorspace = _BT2020_MATRIX  # the nearest one that FFmpeg converts
    size: dict = {}
    if halvings:
        width, height = frame.width >> halvings or 1, frame.height >> halvings or 1
        size = dict(width=width, height=height, interpolation="AREA")
    transfer = frame.color_trc if frame.color_trc in (_PQ, _HLG) else None
    is_wide = frame.color_primaries == _BT2020_PRIMARIES
    if transfer is None and not is_wide:
        return converter.reformat(frame, format="rgb24", **size).to_ndarray()
    signal: np.ndarray = converter.reformat(
        frame, format="rgb48le", **size
    ).to_ndarray()
    light = _light(transfer).take(signal)
    if is_wide:
        light = cv2.transform(light, _TO_BT709)
    return _display(transfer is not None).take(light)


@cache
def _light(transfer: int | None) -> np.ndarray:
    """Linear light for each 16-bit signal, as uint16 from 0 to the headroom."""
    signal = np.linspace(0, 1, _LEVELS)
    if transfer == _PQ:  # both curves are those of ITU-R BT.2100
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = 10000 * ratio ** (1 / 0.1593017578125) / _WHITE
    elif transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 / _WHITE
    else:
        light = signal**_GAMMA
    return np.rint((light / _HEADROOM).clip(0, 1) * (_LEVELS - 1)).astype(np.uint16)


@cache
def _display(compress: bool) -> np.ndarray:
    """The 8-bit value for each level of linear light."""
    light = np.linspace(0, _HEADROOM, _LEVELS)
    if compress:
        excess = np.maximum(light - _KNEE, 0)
        light = light - excess + excess / (1 + excess / (1 - _KNEE))
    return np.rint(255 * light.clip(0, 1) ** (1 / _GAMMA)).astype(np.uint8)
