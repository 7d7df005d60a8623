import json

import av
import pytest

from mmvcod.apis import run_demo
from mmvcod.errors import InputError
from mmvcod.evaluation import SCORE_KEYS


def test_a_short_demo_learns_from_motion_alone(tmp_path):
    summary = run_demo(tmp_path, max_iters=120, train_sequences=40, test_sequences=3)
    assert summary["video"]["iou_bin"] > 0.45
    assert summary["frozen"]["iou_bin"] < 0.25
    assert json.loads((tmp_path / "summary.json").read_text()) == summary
    assert set(summary["video"]) == {*SCORE_KEYS, "frames"}
    with av.open(tmp_path / "overlay.mp4") as video:
        assert sum(1 for _ in video.decode(video=0)) == 60


def test_the_demo_leaves_other_peoples_folders_alone(tmp_path):
    (tmp_path / "data").mkdir()
    with pytest.raises(InputError, match="holds no demo"):
        run_demo(tmp_path)
    assert (tmp_path / "data").is_dir()
