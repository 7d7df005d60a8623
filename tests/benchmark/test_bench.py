import numpy as np
import pytest

from mmvcod.benchmark import field_jobs, measuring
from mmvcod.benchmark.footage import panning_frames, walking_frames
from mmvcod.cli.main import main
from mmvcod.media.regions import bounding_box


@pytest.fixture
def in_this_process(monkeypatch):
    monkeypatch.setattr(measuring, "in_new_process", lambda job: (job(), 100))


@pytest.mark.usefixtures("in_this_process")
def test_the_command_prints_each_jobs_speed_against_the_first(monkeypatch, capsys):
    monkeypatch.setattr(field_jobs, "_stock_sam", lambda length: 4.0)
    monkeypatch.setattr(field_jobs, "_annotate", lambda video, out: 0.5)
    monkeypatch.setattr(field_jobs, "_refine", lambda length: 0.8)
    assert main(["bench", "--only", "sam"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["annotate", "500.0", "8.00", "100"] in rows
    assert ["refine", "800.0", "5.00", "100"] in rows


def test_a_new_process_gives_its_result_and_its_memory():
    result, megabytes = measuring.in_new_process(pow, 3, 4)
    assert result == 81 and megabytes > 5


def test_the_generated_animal_is_inside_its_box():
    frames = zip(walking_frames(120, 40), panning_frames(120, 40), strict=True)
    for (frame, box), empty in frames:
        assert bounding_box((frame != empty).any(axis=2)) == pytest.approx(box, abs=1)


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_the_study_is_timed_from_cold_and_from_its_cache(tmp_path):
    table = field_jobs.study_table(tmp_path, length=1)
    assert (tmp_path / "study" / "report.html").is_file()
    assert [row[0] for row in table.rows] == ["first run", "again, from its cache"]
    assert np.all([float(row[1]) > 0 for row in table.rows])
