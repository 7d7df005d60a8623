import numpy as np
import pytest

from mmvcod.errors import InputError
from mmvcod.media.video_reader import VideoReader
from mmvcod.media.video_sampling import sample_video
from tests import videos
from tests.media.test_video import noisy_frames

DECODED_IN_FULL = ("h264.avi",)


@pytest.mark.parametrize("form", videos.FORMS)
def test_samples_are_the_frames_of_a_full_decoding(form, tmp_path, monkeypatch):
    path, shown = videos.write_form(tmp_path, form)
    reader = VideoReader(path)
    times = np.array([time for time, _, _ in reader])
    if form not in DECODED_IN_FULL:
        monkeypatch.delattr(VideoReader, "__iter__")
    for seconds, start in ((0.01, 0), (0.22, 0), (0.46, 0), (1, 0.3)):
        due = np.arange(start, times[-1] + 1e-6, seconds)
        numbers = np.unique(np.searchsorted(times, due - 1e-6)).tolist()
        samples = list(sample_video(reader, seconds, start))
        assert [sample[0] for sample in samples] == numbers
        assert [sample[1] for sample in samples] == pytest.approx(times[numbers])
        seen = [videos.number_in(reader.to_rgb(sample[3])) for sample in samples]
        assert seen == [shown[number] for number in numbers]


def test_sampling_still_names_a_cut_off_file(tmp_path):
    path = videos.write(tmp_path / "a.mkv", noisy_frames())
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    numbers = []
    with pytest.raises(InputError, match="damaged"):
        numbers.extend(sample[0] for sample in sample_video(VideoReader(path), 0.4, 0))
    assert numbers[:2] == [0, 10]
