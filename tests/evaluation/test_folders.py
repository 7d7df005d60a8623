import csv
import shutil

import cv2
import numpy as np
import pytest

from mmvcod.errors import InputError
from mmvcod.evaluation import Scores, score_folder, score_frame
from mmvcod.evaluation.protocols import PROTOCOLS, Tally
from mmvcod.evaluation.result import Result
from tests.data.test_layouts import prediction, write
from tests.helpers import blob, grey, save

PLAIN = (None, "{s}/{n}.png", "{s}/{n}.png")


def score(root, **options):
    return score_folder(root / "pred", root / "gt", **options)


def test_slt_nets_published_scores(shared_data):
    result = score_folder(shared_data / "moca/pred/SLT-Net", shared_data / "moca")
    with (shared_data / "moca/published.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row.pop("method") == "SLT-Net"]
    assert len(rows) == 3
    for row in rows:
        scores = result.tallies[row.pop("sequence")].scores
        for key, published in row.items():
            assert scores[key] == pytest.approx(float(published), abs=0.001)


def test_protocols_choose_and_weigh_frames(tmp_path):
    write(tmp_path, *PLAIN, {"long": range(70), "short": range(70, 73)})
    mae = [score_frame(prediction(n), blob(n))["mae"] for n in range(73)]
    expected = {
        "video": (np.mean(mae[:70]) + np.mean(mae[70:])) / 2,
        "moca": (np.mean(mae[:68]) + mae[70]) / 2,
        "image": np.mean(mae),
    }
    for protocol, value in expected.items():
        assert score(tmp_path, protocol=protocol).overall["mae"] == pytest.approx(value)
    (tmp_path / "pred/long/69.png").unlink()  # SLT-Net predicts no last frames
    assert score(tmp_path, protocol="moca").total.frames == 69


@pytest.mark.parametrize("damage", ["missing", "unreadable", "no folder"])
def test_a_bad_map_is_an_error_that_names_it(damage, tmp_path):
    write(tmp_path, *PLAIN)
    bad = tmp_path / "pred/train/3.png"
    if damage == "no folder":
        shutil.rmtree(bad.parent)
    else:
        bad.unlink() if damage == "missing" else bad.write_text("?")
    with pytest.raises(InputError, match=r"pred/train/3\.png"):
        score(tmp_path)


def test_other_sizes_are_resized_in_memory_and_counted(tmp_path):
    small = save(tmp_path / "pred/a.png", prediction(0)[::2, ::2])
    save(tmp_path / "gt/a.png", grey(blob(0)))
    for folder in ("pred", "gt"):
        save(tmp_path / folder / "b.png", np.zeros((5, 5), np.uint8))
    before = small.read_bytes()
    record = score(tmp_path).to_dict()
    enlarged = cv2.resize(prediction(0)[::2, ::2], (32, 24))
    assert record["overall"]["mae"] == pytest.approx(
        score_frame(enlarged, blob(0))["mae"] / 2
    )
    assert (record["frames"], record["empty_frames"], record["resized_maps"]) == (
        2,
        1,
        1,
    )
    assert small.read_bytes() == before


def test_flicker_counts_flips_where_the_truth_stays(tmp_path):
    for n in range(40):  # longer than one task's share
        save(tmp_path / f"gt/moving/{n}.png", grey(blob(n)))
        save(tmp_path / f"pred/moving/{n}.png", grey(blob(n)))
        save(tmp_path / f"gt/still/{n}.png", grey(blob(0)))
        save(tmp_path / f"pred/still/{n}.png", grey(blob(0) & (n != 31)))
    tallies = score(tmp_path).tallies
    assert tallies["moving"].flicker == 0
    assert tallies["still"].flicker == pytest.approx(2 / 39)


def test_intervals_and_attributes():
    values = np.random.default_rng(0).uniform(0, 1, 200)
    size = len(score_frame(prediction(0), blob(0)).vector)
    tallies = {str(n): Tally(np.full(size, 2 * v), 2) for n, v in enumerate(values)}
    groups = {"Occ": ["3", "4", "not scored"], "Hunt": []}
    result = Result("m", "d", PROTOCOLS["video"], "all", "fast", tallies, groups)
    normal = values.mean() + np.array([-1.96, 1.96]) * values.std() / 200**0.5
    assert result.intervals["fm_max"] == pytest.approx(normal, abs=0.003)
    ((count, scores),) = result.by_attribute().values()
    assert isinstance(scores, Scores)
    assert (count, scores["sm"]) == (2, pytest.approx(values[3:5].mean()))


def test_worker_processes_give_the_same_result(tmp_path, monkeypatch):
    write(tmp_path, *PLAIN)
    alone = score(tmp_path, workers=1).to_dict()
    monkeypatch.setattr("mmvcod.media.parallel._WORTH_PROCESSES", 0)
    assert score(tmp_path, workers=2).to_dict() == alone
