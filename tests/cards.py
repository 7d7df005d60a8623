"""Generated photos and clips with a trail camera's tags."""

import csv
from datetime import datetime, timedelta

import av
import numpy as np
from PIL import Image

from tests.helpers import save


def camera_exif(time, model="One"):
    exif = Image.Exif()
    exif[0x010F], exif[0x0110] = "Trail", model
    exif.get_ifd(0x8769)[0x9003] = time
    return exif


def write_clip(path, frames, captured=None):
    """H.264 at 25 frames a second, or Motion JPEG in an AVI."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_avi = path.suffix.lower() == ".avi"
    with av.open(str(path), "w") as file:
        if captured:
            file.metadata["date" if is_avi else "creation_time"] = f"{captured}Z"
        stream = file.add_stream("mjpeg" if is_avi else "libx264", rate=25)
        stream.codec_context.pix_fmt = "yuvj420p" if is_avi else "yuv420p"
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path


def animal(place, seed=0, shape=(64, 112)):
    """A dark scene, with a bright square ``place`` pixels from the left, or none."""
    scene = np.random.default_rng(seed).integers(20, 60, (*shape, 3), np.uint8)
    if place is not None:
        scene[20:36, place : place + 16] = 230
    return scene


def write_burst(folder, places, start, number=1, model="One", name="IMG_{:04d}.JPG"):
    """A photo a second from ``start``, numbered from ``number``."""
    paths = []
    for at, place in enumerate(places):
        time = datetime.fromisoformat(start) + timedelta(seconds=at)
        exif = camera_exif(f"{time:%Y:%m:%d %H:%M:%S}", model)
        paths.append(save(folder / name.format(number + at), animal(place), exif=exif))
    return paths


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summary(out):
    return {row["file"]: row for row in table(out / "summary.csv")}
