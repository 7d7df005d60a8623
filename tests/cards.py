"""Generated photos and clips with a trail camera's tags."""

import av
from PIL import Image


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
        stream.pix_fmt = "yuvj420p" if is_avi else "yuv420p"
        stream.height, stream.width = frames[0].shape[:2]
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return path
