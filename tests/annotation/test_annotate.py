import csv
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.annotation import Refiner
from mmvcod.annotation.propagation import plan
from mmvcod.apis import train_model
from mmvcod.cli.main import main
from mmvcod.inference.streaming import ClipStreamer
from mmvcod.media.masks import read_mask
from mmvcod.media.records import claim_folder
from mmvcod.media.regions import iou
from mmvcod.media.video_reader import VideoReader
from mmvcod.media.video_writer import video_writer
from mmvcod.sam.prompts import Prompt
from tests.helpers import grey, save, small_config
from tests.sam.scenes import BLUE, GREEN, RED, ColourMemory, scene, square

pytestmark = pytest.mark.usefixtures("stand_in")

FOX = [square(2 * at, 4) for at in range(12)]
OWL = [square(40, 24 + 2 * at) for at in range(12)]
BOX = "--box=0,4,12,16"


class Job:
    """Frames 0, 5, ... 55. The fox turns from red to green on frame 30."""

    def __init__(self, root):
        self.frames, self.path = root / "clip", root / "data" / "clip"
        for at, (fox, owl) in enumerate(zip(FOX, OWL, strict=True)):
            frame = scene((fox, RED if at < 6 else GREEN), (owl, BLUE))
            save(self.frames / f"{5 * at:03d}.png", frame)

    def run(self, *options):
        words = ["annotate", self.frames, "--out", self.path.parent, *options]
        return main([str(word) for word in words])

    def matches(self, truth):
        masks = map(read_mask, sorted((self.path / "GT").glob("*.png")))
        return [bool((a == b).all()) for a, b in zip(masks, truth, strict=True)]

    def table(self, name):
        return list(csv.DictReader((self.path / name).read_text().splitlines()))

    def edit(self, frame, **changes):
        """Save as X-AnyLabeling does: points as floats, and unknown keys kept."""
        path = self.path / "Imgs" / f"{frame:03d}.json"
        content = json.loads(path.read_text(), parse_int=float) | changes
        path.write_text(json.dumps(content, indent=2))
        return path


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def fox_outline(at, label="animal"):
    corners = [[2 * at + x, 4 + y] for x, y in ((0, 0), (11, 0), (11, 11), (0, 11))]
    return [dict(label=label, points=corners, shape_type="polygon")]


def test_objects_spread_both_ways_from_frames_encoded_once(job, stand_in):
    assert job.run("--box", "fox=15:6,4,18,16", "--click", "owl=50:45,50") == 0
    truth = [OWL[at] | (FOX[at] & (at < 6)) for at in range(12)]
    assert all(job.matches(truth))
    assert stand_in.encoded == 12
    boxes = [list(row.values()) for row in job.table("boxes.csv")]
    assert boxes[:2] == [
        ["0", "fox", "0", "4", "12", "16"],
        ["0", "owl", "40", "24", "52", "36"],
    ]
    assert len(list(VideoReader(job.path / "review.mp4"))) == 12
    [first] = [row for row in job.table("frames.csv") if row["review"]]
    assert (first["frame"], first["reason"]) == ("25", "fox appears or vanishes")


@pytest.mark.parametrize("tool", ["outline", "paint", "import"])
def test_a_correction_mends_its_neighbours_and_stays(job, stand_in, tmp_path, tool):
    job.run("--box", "fox=0,4,12,16")
    assert job.matches(FOX) == [True] * 6 + [False] * 6
    options = []
    if tool == "paint":
        path = save(job.path / "GT" / "050.png", grey(FOX[10]))
    else:
        path = job.edit(50, shapes=fox_outline(10, "fox"))
    if tool == "import":
        (tmp_path / "labels").mkdir()
        path = path.rename(tmp_path / "labels" / "50.json")
        options = ["--labelme", path.parent]
    saved, stand_in.encoded = path.read_bytes(), 0
    for more in ([], ["--box", "50:40,44,52,56"]):  # a prompt does not overrule it
        assert job.run(*options, *more) == 0
        assert all(job.matches(FOX))
        assert stand_in.encoded == 6  # the frames nearer to it than to the box, once
        assert path.read_bytes() == saved
    sources = [row["source"] for row in job.table("frames.csv")]
    assert sources == ["model"] * 10 + ["corrected", "model"]
    assert {row["object"] for row in job.table("boxes.csv")} == {"fox"}


def test_saving_is_no_correction_but_checking_and_clearing_are(job):
    job.run(BOX)
    job.edit(5)
    job.edit(10, checked=True)
    job.edit(15, shapes=[])
    job.run()
    sources = [row["source"] for row in job.table("frames.csv")]
    assert sources[:5] == ["model", "model", "checked", "corrected", "model"]
    assert job.matches(FOX)[:5] == [True, True, True, False, True]


def test_a_box_drawn_in_the_editor_is_a_prompt(job, capsys):
    assert job.run() == 0
    assert "12 frames are in" in capsys.readouterr().out
    box = dict(label="owl", shape_type="rectangle", points=[[40, 28], [52, 40]])
    path = job.path / "Imgs" / "010.json"
    path.write_text(json.dumps(dict(shapes=[box], imageHeight=64, imageWidth=64)))
    shutil.rmtree(job.frames)
    assert main(["annotate", str(job.path)]) == 0
    assert all(job.matches(OWL))
    assert json.loads(path.read_text())["shapes"][1] == box


def test_masks_absences_and_forgetting(job, tmp_path):
    for at in (1, 8):
        save(tmp_path / "masks" / f"{5 * at}.png", grey(FOX[at]))
    job.run("--mask", tmp_path / "masks", "--absent", "50-55")
    assert job.matches(FOX) == [True] * 5 + [False] + [True] * 4 + [False] * 2
    assert job.table("frames.csv")[1]["source"] == "given"
    job.run("--forget", "--mask", f"5:{save(tmp_path / 'owl.png', grey(OWL[1]))}")
    assert all(job.matches(OWL))


def test_an_interrupted_run_goes_on_and_loses_nothing(job, stand_in, monkeypatch):
    job.run(BOX)
    path = job.edit(50, shapes=fox_outline(10))
    saved, follow, calls = path.read_bytes(), ColourMemory.follow, []

    def follow_with_events(self, features):
        calls.append(1)
        if len(calls) == 6:
            raise KeyboardInterrupt
        if len(calls) == 7:  # a person paints while the second try runs
            save(job.path / "GT" / "005.png", grey(OWL[1]))
        return follow(self, features)

    monkeypatch.setattr(ColourMemory, "follow", follow_with_events)
    assert job.run() == 130
    stand_in.encoded = 0
    assert job.run() == 0
    assert stand_in.encoded == 4  # the prompt, the last frame done, and two more
    assert path.read_bytes() == saved
    assert all(job.matches([FOX[0], OWL[1], *FOX[2:]]))


def test_two_corrections_that_differ_are_both_kept(job, capsys):
    job.run(BOX)
    paths = job.edit(5, shapes=[]), save(job.path / "GT" / "005.png", grey(OWL[1]))
    saved = [path.read_bytes() for path in paths]
    assert job.run() == 1
    assert "have both been corrected" in capsys.readouterr().err
    assert [path.read_bytes() for path in paths] == saved


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--box", "7:1,1,9,9"], "no frame 7"),
        (["--box", "1,1,9"], "expected"),
        (["--box", "9,9,4,4"], "expected"),
        (["--click", "70,3"], "outside the frame"),
        (["--not-click", "3,3"], "only clicks off"),
        ([BOX, BOX], "second object"),
        (["--mask", "nothing.png"], "nothing.png"),
        (["--step", "2"], "other frames"),
    ],
)
def test_bad_prompts_are_explained_and_not_kept(job, capsys, options, message):
    job.run()
    assert job.run(*options) == 1
    assert message in capsys.readouterr().err
    assert job.run("--box", "5:40,26,52,38") == 0
    assert all(job.matches(OWL))


def test_other_peoples_folders_are_left_alone(job, capsys):
    save(job.path / "GT" / "000.png", grey(OWL[0]))
    assert job.run(BOX) == 1
    assert "is not empty" in capsys.readouterr().err


def test_frames_that_cannot_be_used_leave_nothing_behind(job, capsys):
    save(job.frames / "060.png", np.zeros((8, 8, 3), np.uint8))
    assert job.run(BOX) == 1
    assert "060.png: differs in size" in capsys.readouterr().err
    assert not any(job.path.parent.iterdir())


def test_a_newer_folder_is_refused(job, capsys):
    job.run()
    (job.path / "annotation.json").write_text('{"format_version": 2}')
    assert job.run() == 1
    assert "newer mmvcod" in capsys.readouterr().err


def test_a_detector_needs_no_prompt(job, checkpoint, monkeypatch):
    def every_other_owl(self, frames):
        for at, frame in enumerate(frames):
            yield frame[..., 2] * (at % 2 == 0)

    monkeypatch.setattr(ClipStreamer, "__call__", every_other_owl)
    monkeypatch.setattr(Refiner, "window", 4)
    assert job.run("--weights", checkpoint) == 0
    assert all(job.matches(OWL))
    monkeypatch.setattr("mmvcod.annotation.proposals.REACH", 2)
    save(job.path / "GT" / "000.png", grey(FOX[0]))
    job.run()
    assert all(job.matches(FOX[:3] + OWL[3:]))


def test_labelled_videos_train_as_they_are(tmp_path):
    with video_writer(tmp_path / "clip.mp4") as video:
        for at, fox in enumerate(FOX):
            video.write(scene((fox, RED)), at / 25, 1 / 25)
    for name in ("ant", "bee", "cod"):
        words = [tmp_path / "clip.mp4", "--out", tmp_path / "data", "--name", name]
        assert main(["annotate", *map(str, words), "--step=2", BOX]) == 0
    assert iou(read_mask(tmp_path / "data/ant/GT/000010.png"), FOX[10]) > 0.8
    assert train_model(small_config(tmp_path / "data", tmp_path / "work")).exists()


@given(st.sets(st.integers(0, 39), min_size=1), st.integers(1, 40))
def test_each_frame_goes_to_its_nearest_prompt_once(anchors, reach):
    prompts = {anchor: Prompt(box=[0, 0, 1, 1]) for anchor in anchors}
    spans = plan("fox", prompts, 40, reach, "model")
    found = sorted((at, abs(at - span.anchor)) for span in spans for at in span.frames)
    nearest = abs(np.arange(40)[:, None] - list(anchors)).min(axis=1)
    assert found == [(at, gap) for at, gap in enumerate(nearest) if gap <= reach]


def test_a_sequence_of_the_first_release_goes_on_with_nothing_tracked(job, stand_in):
    job.run(BOX, "--step=1")
    path = job.path / "annotation.json"
    record = json.loads(path.read_text())
    record["choice"] = dict(start=0.0, end=None, step=1, fps=25.0)  # as 0.1.0 wrote it
    path.write_text(json.dumps(record))
    before, stand_in.encoded = job.matches(FOX), 0
    assert job.run("--step=1") == 0
    assert (job.matches(FOX), stand_in.encoded) == (before, 0)


def test_a_second_writer_is_refused(job, capsys):
    job.run()
    with claim_folder(job.path, "annotate"):
        assert job.run(BOX) == 1
    assert "'mmvcod annotate'" in capsys.readouterr().err
    assert not (job.path / "GT").exists()
