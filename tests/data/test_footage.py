import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.data.footage import FrameChoice, find_footage, survey
from mmvcod.data.series import split_series
from tests import videos
from tests.cards import animal, write_burst
from tests.helpers import blob, grey, save


def runs_of(footage):
    return [[footage.files[at].name for at in run] for run in footage.runs]


def named(pattern, numbers):
    return [pattern.format(number) for number in numbers]


@pytest.mark.parametrize(
    "runs",
    [
        [["00002.png", "00003 (1).png", "00004.png"]],
        [["00002.png", "00003.png", "00004.png"], ["00003 (1).png"]],
        [named("fox ({}).png", range(8, 12))],
        [named("{:05d}.jpg", range(0, 40, 5)), ["cover.jpg"]],
        [named("f{}.png", range(1, 5)), named("f{}.png", range(6, 12))],
        [named("{:06d}.png", range(95, 105))],
        [["1.png", "2.png"], ["90.png"]],
        [["12-00-58.png", "12-00-59.png", "12-01-00.png"], ["12-07-00.png"]],
        [named("c_20210411_{}.png", (125958, 125959, 130000, 130001))],
        [named("12h{}.png", ("00m59s", "01m00s", "01m01s"))],
        [named("12_{}.png", ("00_59_23", "00_59_24", "01_00_00", "01_00_01"))],
        [named("2021-04-11 12.{}.png", ("00.59.920", "00.59.960", "01.00.000"))],
        [named("cam1_{:03d}.png", range(3)), named("cam2_{:03d}.png", range(3))],
        [named("{:03d}_cam1.png", range(3)), named("{:03d}_cam2.png", range(3))],
        [named("north_{}.png", range(3)), named("south_{}.png", range(3, 6))],
        [
            [
                "20210531082538-R0031.png",
                "20210531082538-R0032.png",
                "20210531082539-R0033.png",
            ]
        ],
    ],
)
def test_names_fall_into_their_series(runs):
    names = sorted(name for run in runs for name in run)
    found = [[names[at] for at in run] for run in split_series(names)]
    assert sorted(found) == sorted(runs)


@given(st.lists(st.text("01259ab_-( ).", min_size=1, max_size=9), unique=True))
def test_every_name_is_in_one_series(stems):
    runs = split_series([f"{stem}.png" for stem in stems])
    assert sorted(at for run in runs for at in run) == list(range(len(stems)))


def test_bursts_never_mix_cameras_or_days(tmp_path):
    write_burst(tmp_path, [0, 0], "2022-06-01T23:59:59")
    write_burst(tmp_path, [0, 0], "2022-06-03T00:00:00", number=3)
    write_burst(tmp_path, [0, 0], "2022-06-01T23:59:59", number=7, model="Two")
    write_burst(tmp_path, [0], "2022-06-01T23:59:59", name="IMG_{:04d} (1).JPG")
    (footage,) = find_footage(tmp_path)
    assert sorted(runs_of(footage)) == [
        ["IMG_0001 (1).JPG"],
        *(named("IMG_{:04d}.JPG", (n, n + 1)) for n in (1, 3, 7)),
    ]
    assert footage.describe() == "6 photos in 3 bursts and 1 single photo"


def test_the_real_burst_is_one_run(shared_data):
    (footage,) = find_footage(shared_data / "trail_burst")
    assert footage.describe() == "10 photos in 1 burst"
    assert footage.tags[0].captured == "2021-04-11T20:43:09"


def test_numbered_images_of_many_sizes_are_photos_and_none_is_stepped_over(tmp_path):
    for number, width in enumerate((20, 20, 30, 40, 50)):
        save(tmp_path / f"{number}.png", np.zeros((8, width), np.uint8))
    (footage,) = find_footage(tmp_path)
    assert footage.stills
    for choice in (FrameChoice(step=3), FrameChoice(every=9), FrameChoice(start=5)):
        assert len(list(footage.frames(choice))) == 5


def test_every_file_is_an_input_or_named(tmp_path):
    clip = videos.write(tmp_path / "a.mp4", [videos.numbered(0)]).read_bytes()
    clips = ["b.ASF", "c.h264", "d.MOD", "e.mxf", "f.TLV", "labels/g.mp4", "x/y/h.mp4"]
    for name in clips:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(clip)
    for name in ("x/run.json", "notes.txt", ".hidden.jpg"):
        (tmp_path / name).write_text("{}")
    for name in ("Edge/1.jpg", "labels/1.jpg", "x/1.jpg", "fox/Imgs/1.jpg"):
        save(tmp_path / name, animal(9))
    for name in ("fox/GT/1.png", "fox/Edge/1.png"):
        save(tmp_path / name, grey(blob(0)))
    (tmp_path / "gone.mp4").symlink_to("nowhere")

    found, left_out = survey(tmp_path)
    assert {str(each.path.relative_to(tmp_path)) for each in found} == {
        *("a.mp4", *clips, "Edge", "labels", "x", "fox/Imgs")
    }
    assert {str(each.path.relative_to(tmp_path)): each.failed for each in left_out} == {
        **dict.fromkeys(["x/run.json", "notes.txt", ".hidden.jpg"], False),
        **{"fox/GT/1.png": False, "fox/Edge/1.png": False, "gone.mp4": True},
    }
