"""Jumping to a frame costs the same however long the video is."""

import numpy as np
import pytest

from mmvcod.media import video_frames
from mmvcod.media.video_frames import index_video, read_video_frame
from tests import videos

OPEN_GOP = {"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}
FORMS = {
    "h264.avi": {},
    "open gop.avi": dict(options=OPEN_GOP),
    "mpeg4.avi": dict(codec="mpeg4", options={"bf": "2"}),
    "mjpeg.avi": dict(codec="mjpeg", pix_fmt="yuvj420p"),
    "h264.mp4": {},
    "h264.ts": {},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_clip_costs_the_same_at_ten_times_the_length(form, tmp_path, monkeypatch):
    decoded, decode = [], video_frames._PyAVReader._decode

    def counting(reader):
        for frame in decode(reader):
            decoded.append(frame.pts)
            yield frame

    monkeypatch.setattr(video_frames._PyAVReader, "_decode", counting)
    pictures = [videos.numbered(number) for number in range(127)]
    costs = []
    for length in (120, 1200):
        frames = (pictures[number % 127] for number in range(length))
        path = videos.write(tmp_path / str(length) / form, frames, **FORMS[form])
        addresses = index_video(path)
        decoded.clear()
        starts = [length - 5, *np.random.default_rng(0).integers(length - 4, size=29)]
        for number in (start + step for start in starts for step in range(5)):
            assert videos.number_in(read_video_frame(addresses[number])) == number % 127
        costs.append(len(decoded) / len(starts))
    assert costs[1] < 1.5 * costs[0]
