import csv
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.cli.main import main
from mmvcod.data.dataset_stats import dataset_names, profile_dataset
from mmvcod.data.mask_measures import count_objects
from mmvcod.media.video_writer import video_writer
from tests.helpers import blob, grey, save

SHAPE, DIAGONAL = (120, 160), 200
GROUND = cv2.resize(
    np.random.default_rng(0).integers(0, 256, (30, 60, 3), np.uint8), (240, 120)
)


def clip(side=20, speed=1, pan=0, twins=False):
    """Six frames of a textured square on textured ground, with their masks."""
    for at in range(6):
        mask = np.zeros(SHAPE, bool)
        frame = GROUND[:, at * pan : at * pan + SHAPE[1]].copy()
        for top in (10, 80) if twins else (10,):
            place = np.s_[top : top + side, 10 + at * speed : 10 + at * speed + side]
            mask[place], frame[place] = True, GROUND[-side:, -side:]
        yield frame, grey(mask)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("stats") / "$made$"
    for name, step, frames in (
        ("fox_1", 1, clip()),
        ("fox_2", 1, clip(side=60, speed=10)),
        ("fox_3", 5, clip(speed=10, pan=1)),  # slow, but labelled every fifth frame
        ("gnat", 1, clip(side=8)),
        ("owl", 1, clip(pan=3, twins=True)),
    ):
        for at, (frame, mask) in enumerate(frames):
            save(root / name / "Imgs" / f"{at * step:03d}.png", frame)
            save(root / name / "GT" / f"{at * step:03d}.png", mask)
    save(root / "gnat" / "Imgs" / "006.png", frame)
    save(root / "gnat" / "GT" / "005.png", mask * 0)
    return root


def test_measures_are_the_known_ones(root):
    stats = profile_dataset(root, "made")
    expected = {  # speed, pan, objects, pixels
        "fox_1": (1, 0, 1, 400),
        "fox_2": (10, 0, 1, 3600),
        "fox_3": (2, 0.2, 1, 400),
        "gnat": (1, 0, 1, 64),
        "owl": (1, 3, 2, 800),
    }
    for video, (name, values) in zip(stats.videos, expected.items(), strict=True):
        scale = (DIAGONAL, DIAGONAL, 1, 120 * 160)
        found = np.multiply(list(video.measures().values()), scale)
        assert (video.name, found) == (name, pytest.approx(values, abs=0.05))
    assert stats.attributes() == {
        "Ldm": ["fox_2"],
        "CM": ["owl"],
        "M-Obj": ["owl"],
        "T-Obj": ["gnat"],
    }
    covered = (6 * (400 + 3600 + 400 + 800) + 5 * 64) / 30 / (120 * 160)
    assert stats.density.mean() == pytest.approx(covered)
    assert stats.density[48, 7] == pytest.approx(6 / 30)  # the owl's twin alone


def test_tables_plots_and_attributes_that_eval_reads(root, tmp_path):
    for at, name in enumerate(("ant", "bee")):
        save(tmp_path / "photos" / "Imgs" / f"{name}.png", GROUND)
        save(tmp_path / "photos" / "GT" / f"{name}.png", grey(blob(at, (120, 240))))
    out = tmp_path / "out"
    words = ["data", "stats", str(root), str(tmp_path / "photos"), "--out", str(out)]
    assert main(words) == 0
    counts = list(csv.reader((out / "datasets.csv").read_text().splitlines()))
    assert [row[:6] for row in counts[1:]] == [
        ["$made$", "5", "31", "30", "1", "3"],
        ["photos", "", "2", "2", "0", ""],
    ]
    plots = {path.stem for path in out.glob("*.png")}
    assert plots == {"density", "histograms", "attributes"}

    table = out / "$made$-attributes.csv"
    assert "owl,0,1,1,0,computed" in table.read_text()
    for sequence in root.iterdir():
        for mask in (sequence / "GT").iterdir():
            save(tmp_path / "pred" / sequence.name / mask.name, grey(blob(0, SHAPE)))
    scoring = tmp_path / "pred", root, "--attributes", table, "--json", out / "s.json"
    assert main(["eval", *map(str, scoring)]) == 0
    scored = json.loads((out / "s.json").read_text())["attributes"]
    assert list(scored) == ["Ldm", "CM", "M-Obj", "T-Obj"]

    table.write_text("sequence,Hunt\nowl,1\ngnat,1\n")
    assert main([*words, "--attributes", str(table), "-"]) == 0
    assert "Hunt" in table.read_text()
    assert (out / "$made$-attributes-2.csv").exists()
    assert "| given | 2 |" in (out / "datasets.md").read_text()


def test_a_video_file_with_masks(tmp_path):
    with video_writer(tmp_path / "owl" / "clip.mp4") as video:
        for at, (frame, mask) in enumerate(clip(pan=2)):
            video.write(frame, at, 1)
            if at % 2 == 0:
                save(tmp_path / "owl" / "GT" / f"{at}.png", mask)
    [stats] = profile_dataset(tmp_path, "made").videos
    assert (stats.frames, stats.masks) == (6, 3)
    assert stats.camera * DIAGONAL == pytest.approx([2, 2], abs=0.1)


@given(st.integers(1, 3), st.integers(1, 4), st.booleans())
def test_twigs_and_specks_make_no_objects(count, twig, speck):
    mask = np.zeros(SHAPE, np.uint8)
    for at in range(count):
        mask[10:30, 60 * at : 60 * at + 20] = 1
    mask[18 : 18 + twig] = 0
    mask[100:102, 100:102] = speck
    assert count_objects(mask) == count


def test_names_tell_datasets_apart(tmp_path):
    assert dataset_names([tmp_path / "a", tmp_path / "b"]) == ["a", "b"]
    assert dataset_names([tmp_path / "a/x", tmp_path / "b/x"]) == ["a/x", "b/x"]
