"""Writing H.264 video that plays in a browser."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from mmvcod.io.files import atomic_path


def write_video(path: Path, frames: Iterable[np.ndarray], fps: int) -> None:
    """Write RGB uint8 frames of one even size as an MP4."""
    with (
        atomic_path(path) as partial,
        av.open(str(partial), "w", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", rate=fps, options={"crf": "20"})
        stream.pix_fmt = "yuv420p"
        for index, frame in enumerate(frames):
            if index == 0:
                stream.height, stream.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
