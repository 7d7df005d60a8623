import av
import numpy as np
import pytest

from mmvcod.media.capture import photo_tags, video_captured
from tests import videos
from tests.cards import camera_exif, write_clip
from tests.helpers import save

PIXELS = np.zeros((16, 16, 3), np.uint8)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
@pytest.mark.parametrize(
    ("written", "zone", "read"),
    [
        ("2021:04:11 20:43:09", None, "2021-04-11T20:43:09"),
        ("2021:04:11 20:43:09", "+02:00", "2021-04-11T20:43:09+02:00"),
        ("2021-04-11 20:43:09\0", None, "2021-04-11T20:43:09"),
        ("0000:00:00 00:00:00", None, ""),
        ("    :  :     :  :  ", None, ""),
    ],
)
def test_a_photos_time_is_its_own_or_empty(name, written, zone, read, tmp_path):
    exif = camera_exif(written)
    if zone:
        exif.get_ifd(0x8769)[0x9011] = zone
    tags = photo_tags(save(tmp_path / name, PIXELS, exif=exif.tobytes()))
    assert (tags.captured, tags.camera) == (read, "Trail One")


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi"])
def test_a_videos_time_is_its_own_or_empty(name, tmp_path):
    path = write_clip(tmp_path / name, [PIXELS], "2022-06-01T05:06:07")
    assert video_captured(path) == "2022-06-01T05:06:07"
    assert video_captured(videos.write(path, [PIXELS])) == ""


def test_a_phones_local_time_beats_its_universal_one(tmp_path):
    with av.open(
        tmp_path / "a.mov", "w", options=dict(movflags="use_metadata_tags")
    ) as f:
        f.metadata["creation_time"] = "2022-06-01T03:06:07Z"
        f.metadata["com.apple.quicktime.creationdate"] = "2022-06-01T05:06:07+0200"
        stream = f.add_stream("mpeg4", rate=5, width=16, height=16)
        f.mux([*stream.encode(av.VideoFrame(16, 16)), *stream.encode(None)])
    assert video_captured(tmp_path / "a.mov") == "2022-06-01T05:06:07+02:00"
