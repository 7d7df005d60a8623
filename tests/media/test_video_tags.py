import av
import numpy as np

from mmvcod.media.video_reader import VideoReader


def test_a_title_in_another_encoding_does_not_stop_a_video(tmp_path):
    path = tmp_path / "old camera.avi"
    with av.open(path, "w") as file:
        file.metadata["title"] = "Cameleon"
        stream = file.add_stream("mpeg4", rate=5, width=32, height=32)
        frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    path.write_bytes(
        path.read_bytes().replace(b"Cameleon", "Caméléon".encode("latin-1"))
    )
    assert b"Cam\xe9l" in path.read_bytes()
    assert len(list(VideoReader(path))) == 1
