import av
import numpy as np
import pytest

from mmvcod.errors import InputError
from mmvcod.media.video_frames import index_video, read_video_frame
from mmvcod.media.video_reader import VideoReader
from mmvcod.media.video_writer import video_writer
from tests import videos

ORDER = [35, 36, 36, 0, 34, 13, 12, *np.random.default_rng(0).permutation(37).tolist()]


@pytest.mark.parametrize("form", videos.FORMS)
def test_frames_come_by_number_in_any_order(form, tmp_path):
    path, shown = videos.write_form(tmp_path, form)
    addresses = index_video(path)
    assert len(addresses) == len(shown)
    for number in ORDER:
        assert videos.number_in(read_video_frame(addresses[number])) == shown[number]


@pytest.mark.parametrize("form", videos.FORMS)
def test_decord_gives_the_right_frame_or_an_error(form, tmp_path):
    pytest.importorskip("decord")
    path, shown = videos.write_form(tmp_path, form)
    addresses = index_video(path, "decord")
    try:
        found = [videos.number_in(read_video_frame(addresses[n])) for n in ORDER]
    except InputError as error:
        assert form not in ("h264.mp4", "h264.mkv", "mjpeg.avi")
        assert "Use pyav" in str(error)
    else:
        assert found == [shown[n] for n in ORDER]


def noisy_frames(count=60):
    rng = np.random.default_rng(0)
    return [
        videos.numbered(n) + rng.integers(30, size=(64, 112, 3), dtype="u1")
        for n in range(count)
    ]


DAMAGEABLE = {
    "a.mp4": dict(movflags="faststart"),
    "a.mkv": {},
    "a.ts": {},
    "a.webm": dict(codec="libvpx-vp9"),
    "a.avi": dict(codec="mjpeg", pix_fmt="yuvj420p"),
    "a.gif": dict(codec="gif", pix_fmt="rgb8"),
}


@pytest.mark.parametrize("name", DAMAGEABLE)
@pytest.mark.parametrize("damage", ["cut off", "overwritten"])
def test_damage_is_raised_after_the_frames_before_it(name, damage, tmp_path):
    path = videos.write(tmp_path / name, noisy_frames(), **DAMAGEABLE[name])
    data = path.read_bytes()
    half, lost = len(data) // 2 + 77, len(data) // 8
    rest = b"" if damage == "cut off" else bytes(lost) + data[half + lost :]
    path.write_bytes(data[:half] + rest)
    frames, reader = [], VideoReader(path)
    with pytest.raises(InputError, match=rf"{name}: damaged"):
        frames.extend(reader.to_rgb(frame) for _, _, frame in reader)
    assert [videos.number_in(frame) for frame in frames[:12]] == list(range(12))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mp4", b""),
        ("a.txt", b"notes\n" * 999),
        ("a.mp4", b"ffconcat version 1.0\nfile b.mp4\n"),
    ],
)
def test_other_files_are_not_videos(name, content, tmp_path):
    videos.write(tmp_path / "b.mp4", noisy_frames(2))
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="not a video"):
        VideoReader(tmp_path / name)


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        picture, sound = (
            file.add_stream("ffv1", rate=25),
            file.add_stream("pcm_s16le", 8000),
        )
        file.mux(picture.encode(av.VideoFrame(64, 64)) + picture.encode())
        silence = av.AudioFrame.from_ndarray(
            np.zeros((1, 48000), "i2"), layout="stereo"
        )
        silence.sample_rate, silence.pts = 8000, 0
        file.mux(sound.encode(silence) + sound.encode())
    assert len(list(VideoReader(tmp_path / "a.mkv"))) == 1


def test_written_colours_and_other_sizes_come_back(tmp_path):
    with video_writer(tmp_path / "a.mp4") as video:
        video.write(np.full((720, 1280, 3), (200, 40, 90), np.uint8), 0, 0.5)
        video.write(np.full((50, 50, 3), 255, np.uint8), 0.5, 2)
    with av.open(tmp_path / "a.mp4") as file:
        assert file.duration == 2.5 * av.time_base
        colour, boxed = (f.to_ndarray(format="rgb24") for f in file.decode(video=0))
    np.testing.assert_allclose(colour[9, 9], (200, 40, 90), atol=3)
    np.testing.assert_allclose(boxed[360, [100, 640, 1200], 0], (0, 255, 0), atol=3)


@pytest.mark.parametrize("length", [10, 300])  # FFmpeg looks at the first 5 seconds
def test_a_second_program_is_never_passed_over_in_silence(length, tmp_path):
    first = videos.write(tmp_path / "a.ts", map(videos.numbered, range(length)))
    ids = dict(mpegts_start_pid="512", mpegts_service_id="2")
    second = videos.write(tmp_path / "b.ts", noisy_frames(200), **ids)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    with pytest.raises(InputError, match="second video"):
        list(VideoReader(first))
