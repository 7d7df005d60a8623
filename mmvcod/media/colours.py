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
    size = _halved(frame, halvings)
    if has_ordinary_colours(frame):
        return converter.reformat(frame, format="rgb24", **size).to_ndarray()
    transfer = frame.color_trc if frame.color_trc in (_PQ, _HLG) else None
    # BT.2100 has no constant luminance, and FFmpeg refuses such a file.
    if frame.colorspace == _BT2020_CONSTANT_LUMINANCE and transfer is None:
        signal = _from_constant_luminance(frame, converter, size)
    else:
        signal = converter.reformat(frame, format="rgb48le", **size).to_ndarray()
    light = _light(transfer).take(signal)
    if frame.color_primaries == _BT2020_PRIMARIES:
        light = cv2.transform(light, _TO_BT709)
    return _display(transfer is not None).take(light)


def has_ordinary_colours(frame: av.VideoFrame) -> bool:
    """Whether FFmpeg's own conversion to RGB is right."""
    return not (
        frame.color_trc in (_PQ, _HLG)
        or frame.color_primaries == _BT2020_PRIMARIES
        or frame.colorspace == _BT2020_CONSTANT_LUMINANCE
        or is_deep_grey(frame)
    )


def is_deep_grey(frame: av.VideoFrame) -> bool:
    """Whether it holds a sensor's counts, as a thermal camera's video does."""
    return frame.format.name.startswith(("gray14", "gray16"))


def deep_grey(
    frame: av.VideoFrame, converter: VideoReformatter, halvings: int = 0
) -> np.ndarray:
    size = _halved(frame, halvings)
    return converter.reformat(frame, format="gray16le", **size).to_ndarray()


def _halved(frame: av.VideoFrame, times: int) -> dict:
    width, height = frame.width >> times or 1, frame.height >> times or 1
    return dict(width=width, height=height, interpolation="AREA") if times else {}


def _from_constant_luminance(
    frame: av.VideoFrame, converter: VideoReformatter, size: dict
) -> np.ndarray:
    """16-bit R'G'B', by Table 4 of ITU-R BT.2020. FFmpeg has no such conversion."""
    frame.colorspace = _BT2020_MATRIX  # so that it gives up the planes as they are
    planes = converter.reformat(
        frame, format="yuv444p16le", dst_color_range="JPEG", **size
    ).to_ndarray()
    frame.colorspace = _BT2020_CONSTANT_LUMINANCE
    luma, blue, red = cv2.split(planes / np.float32(_LEVELS - 1))
    blue = luma + (blue - 0.5) * np.where(blue <= 0.5, 1.9404, 1.5816)
    red = luma + (red - 0.5) * np.where(red <= 0.5, 1.7184, 0.9936)

    light = np.linspace(0, 1, 1024)
    curve = np.where(light < 0.0181, 4.5 * light, 1.0993 * light**0.45 - 0.0993)
    luminance, red_light, blue_light = np.interp([luma, red, blue], curve, light)
    green_light = (luminance - 0.2627 * red_light - 0.0593 * blue_light) / 0.6780
    signal = np.dstack([red, np.interp(green_light, light, curve), blue])
    return np.rint(signal.clip(0, 1) * (_LEVELS - 1)).astype(np.uint16)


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
