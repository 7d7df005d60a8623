import subprocess
import sys

import av
import pytest
from PIL import Image

from mmvcod.datasets.clips import cut_clips
from mmvcod.errors import InputError
from mmvcod.media.images import open_image
from mmvcod.media.limits import MAX_CLIP_LEN

# One of these frames is 400 MB as RGB, so none can be decoded under the cap.
READ_UNDER_A_CAP = """
import resource, sys, time, psutil
from pathlib import Path
from mmvcod.errors import InputError
from mmvcod.media.images import read_frame
from mmvcod.media.masks import read_mask
from mmvcod.media.video_reader import VideoReader

def play(path):
    return list(VideoReader(path))

memory = psutil.Process().memory_info().vms + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 4,) * 2)
for path in map(Path, sys.argv[1:]):
    for read in (read_frame, read_mask) if path.suffix == ".png" else (play,):
        try:
            read(path)
        except InputError as error:
            print(error)
"""


def write_video(path, width, height):
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate=5, options=dict(preset="ultrafast"))
        codec = stream.codec_context
        codec.width, codec.height, codec.thread_count = width, height, 1
        frame = av.VideoFrame(width, height, "yuv420p")
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        file.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_frames_past_the_limit_are_refused_before_decoding(tmp_path):
    sizes = dict(wide=(16385, 1), large=(12000, 12000), huge=(16000, 16000))
    for name, size in sizes.items():
        Image.new("1", size).save(tmp_path / f"{name}.png")
    write_video(tmp_path / "large.mp4", 12000, 12000)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *sorted(tmp_path.iterdir())]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert len(lines) == 7
    assert all("past the limit of 16384 pixels a side" in line for line in lines)
    assert lines[2].startswith(f"{tmp_path}/large.mp4: 12000x12000")


@pytest.mark.filterwarnings("ignore:.*decompression bomb")
def test_a_frame_at_the_limit_opens(tmp_path):
    Image.new("1", (16384, 8192)).save(tmp_path / "largest.png")
    with open_image(tmp_path / "largest.png") as image:
        assert image.size == (16384, 8192)


def test_clips_up_to_the_limit_are_cut():
    assert len(next(cut_clips("ab", MAX_CLIP_LEN)).items) == 256
    with pytest.raises(InputError, match="from 1 to 256 frames"):
        next(cut_clips("ab", 10**12))
