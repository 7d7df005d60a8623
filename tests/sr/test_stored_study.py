"""A study that release 2db4a04 ran, with its inputs: two generated images."""

import json
import shutil
from pathlib import Path

import pytest

from mmvcod.cli.main import main
from mmvcod.sr.upscalers import Upscaler


def test_a_released_study_opens_and_keeps_its_results(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("released_study.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)

    def stored():
        pictures = {
            path: path.read_bytes() for path in Path("work").glob("*/*/**/*.png")
        }
        return pictures, json.loads(Path("work/results.json").read_text())["cells"]

    pictures, cells = stored()
    monkeypatch.setattr(Upscaler, "run", lambda *_: pytest.fail("it was cached"))
    assert main(["sr", "study", "study.py"]) == 0
    assert (len(pictures), len(cells)) == (18, 7)
    assert stored() == (pictures, [pytest.approx(cell, abs=1e-6) for cell in cells])
