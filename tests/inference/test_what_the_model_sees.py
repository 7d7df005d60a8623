"""Which frames reach the model, and which of them share a clip."""

import os
import sys

import numpy as np
import pytest

from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.errors import InputError
from tests import videos
from tests.cards import animal, write_clip
from tests.helpers import save
from tests.inference.conftest import Brightness


@pytest.fixture
def clips(monkeypatch):
    """For each clip that the head is given, the number of different frames in it."""
    counts, classify = [], Brightness.forward

    def counting(head, inputs):
        counts.append(len(inputs[0].flatten(1).unique(dim=0)))
        return classify(head, inputs)

    monkeypatch.setattr(Brightness, "forward", counting)
    return counts


def masks_in(folder):
    return list(folder.rglob("masks/*.png"))


@pytest.mark.parametrize(
    ("stems", "expected"),
    [
        (["00001", "00002", "00003 (1)", "00004"], [4]),
        (["12-00-58", "12-00-59", "12-01-00"], [3]),
        (["north_1", "north_2", "south_1", "south_2", "south_3"], [2, 3]),
        (["1", "2", "3", "40", "41"], [3, 2]),
    ],
    ids=["an odd name", "a new minute", "two cameras", "a gap"],
)
def test_names_decide_what_shares_a_clip(stems, expected, mirror, clips, tmp_path):
    for at, stem in enumerate(stems):
        save(tmp_path / f"fox/{stem}.png", animal(5 * at))
    mirror(tmp_path / "fox", tmp_path / "out")
    assert clips == expected


def test_no_clip_reaches_across_a_cut(mirror, clips):
    rng = np.random.default_rng(0)
    frames = [frame for length in (3, 4) for frame, _ in camouflage_frames(rng, length)]
    assert len(list(mirror.stream(frames))) == 7
    assert clips == [3, 4]


@pytest.mark.parametrize(
    "name",
    [
        *("b.ASF", "b.h264", "b.MOD", "b.mxf", "b.TLV"),
        *("Edge/b.mp4", "labels/b.mp4", "run/b.mp4"),
        pytest.param(
            os.fsdecode(b"h\xe9ron.mp4"),
            marks=pytest.mark.skipif(sys.platform != "linux", reason="not UTF-8"),
            id="Latin-1",
        ),
    ],
)
def test_a_video_in_a_folder_gets_its_masks(name, mirror, tmp_path):
    card = tmp_path / "card"
    write_clip(card / "a.mp4", [animal(9)])
    for folder in ("Edge", "labels", "run"):
        (card / folder).mkdir()
    (card / "run/run.json").write_text("{}")
    videos.write(tmp_path / "b.mp4", map(videos.numbered, range(2))).rename(card / name)
    mirror(card, tmp_path / "out")
    assert len(masks_in(tmp_path / "out")) == 3


def test_a_step_skips_no_photo(mirror, tmp_path):
    for at, name in enumerate(("ant", "bee", "cod")):
        save(tmp_path / f"photos/{name}.png", animal(9, at))
    mirror(tmp_path / "photos", tmp_path / "out", step=2)
    assert len(masks_in(tmp_path / "out")) == 3


def test_a_run_that_starts_during_another_is_refused(mirror, tmp_path, monkeypatch):
    video, refusals = write_clip(tmp_path / "a.mp4", [animal(9)]), []
    classify = Brightness.forward

    def interrupted(head, inputs):
        monkeypatch.setattr(Brightness, "forward", classify)
        try:
            mirror(video, tmp_path / "out")
        except InputError as error:
            refusals.append(str(error))
        return classify(head, inputs)

    monkeypatch.setattr(Brightness, "forward", interrupted)
    mirror(video, tmp_path / "out")
    assert ["is writing there" in refusal for refusal in refusals] == [True]
