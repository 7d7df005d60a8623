"""Generated video files whose frames say which frame they are, and which way is up."""

from fractions import Fraction

import av
import numpy as np

BITS = 7


def numbered(number, shape=(64, 112)):
    """The number in binary across the top half; below, white left and black right."""
    rows, columns = np.indices(shape)
    bit = (number >> (columns * BITS // shape[1])) & 1
    lit = np.where(rows < shape[0] // 2, bit, columns < shape[1] // 2)
    return np.repeat((lit * 200 + 20).astype(np.uint8)[..., None], 3, axis=2)


def number_in(pixels):
    height, width = pixels.shape[:2]
    lit = (pixels if pixels.ndim == 2 else pixels[..., 0]) > 120
    assert lit[-height // 4, width // 4] and not lit[-height // 4, -width // 4]
    centres = ((np.arange(BITS) + 0.5) * width / BITS).astype(int)
    return int(lit[height // 4, centres] @ 2 ** np.arange(BITS))


def write(
    path,
    frames,
    codec="libx264",
    pix_fmt="yuv420p",
    milliseconds=None,
    rotation=0,
    mirror=False,
    options=None,
    **container,
):
    """Encode frames at 25 a second, stored so that players show them as given."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=container) as file:
        stream = file.add_stream(codec, rate=25, options={"g": "12", **(options or {})})
        encoder = stream.codec_context
        encoder.pix_fmt = pix_fmt
        if milliseconds:
            encoder.time_base = Fraction(1, 1000)
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        for index, shown in enumerate(frames):
            stored = np.rot90(shown[:, ::-1] if mirror else shown, -rotation // 90)
            if index == 0:
                encoder.height, encoder.width = stored.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored), "rgb24")
            frame.pts = milliseconds[index] if milliseconds else index
            frame.time_base = Fraction(1, 1000 if milliseconds else 25)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


COUNT = 50
UNEVEN = [40 * n + 300 * (n // 10) + 13 * (n % 3) for n in range(COUNT)]
# File name: options for write(). "skip" frames lie before the edit list's start.
FORMS = {
    "h264.mp4": {},
    "h264.mov": {},
    "open gop.mp4": dict(options={"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}),
    "h264.mkv": {},
    "h264.avi": {},
    "h264.ts": {},
    "mpeg2.mts": dict(codec="mpeg2video"),
    "mjpeg.avi": dict(codec="mjpeg", pix_fmt="yuvj420p"),
    "vp9.webm": dict(codec="libvpx-vp9"),
    "hevc 10-bit.mp4": dict(
        codec="libx265", pix_fmt="yuv420p10le", options={"x265-params": "log-level=0"}
    ),
    "av1.mkv": dict(codec="libsvtav1"),
    "animated.gif": dict(codec="gif", pix_fmt="rgb8"),
    "grey.mkv": dict(codec="ffv1", pix_fmt="gray"),
    "odd size.mp4": dict(pix_fmt="yuv444p", shape=(65, 113)),
    "variable rate.mp4": dict(milliseconds=UNEVEN),
    "trimmed.mp4": dict(milliseconds=[40 * (n - 13) for n in range(COUNT)], skip=13),
    **{f"turned {angle}.mp4": dict(rotation=angle) for angle in (90, 180, 270)},
    "turned and mirrored.mov": dict(rotation=90, mirror=True),
}


def write_form(folder, form):
    """Return the file, and the numbers of the frames that a player shows."""
    options = dict(FORMS[form])
    shape, skip = options.pop("shape", (64, 112)), options.pop("skip", 0)
    path = write(folder / form, (numbered(n, shape) for n in range(COUNT)), **options)
    return path, list(range(skip, COUNT))
