import subprocess
import sys
from pathlib import Path

import pytest

from mmvcod.cli.main import main

TOOLS = Path(__file__).parents[2] / "tools"


def test_the_tools_train_by_epochs_validate_and_test(clips_root, tmp_path):
    def run(tool, *args):
        command = [sys.executable, TOOLS / tool, "mine.py", "--data-root", clips_root]
        done = subprocess.run([*command, *args], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    (tmp_path / "mine.py").write_text(
        f"_base_ = '{TOOLS.parent}/configs/vcod/yuv20k.py'\n"
        "model = dict(backbone=dict(encoder=dict(model_name='pvt_v2_b0')))\n"
        "_base_.train_dataloader.dataset.pipeline[2].scale = (96, 96)\n"
        "_base_.val_dataloader.dataset.pipeline[1].scale = (96, 96)\n"
        "_base_.test_dataloader.dataset.pipeline[1].scale = (96, 96)\n"
    )
    options = ("--cfg-options", "train_cfg.max_epochs=1")
    run("train.py", "--pretrained", "none", "--grad-checkpointing", *options)
    (best,) = (tmp_path / "work_dirs/mine").glob("best_*.pth")
    assert "cod/frames: 22" in run("test.py", best, "--out", "maps")
    assert len(list((tmp_path / "maps/sea slug").iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere.py"], "nowhere.py: no such config"),
        (["train", "vcod/demo.py", "--data-root", "void"], "void: no such folder"),
        (["train", "vcod/demo.py", "--cfg-options", "x"], "takes KEY=VALUE"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
