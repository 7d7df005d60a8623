"""Kills at random moments. It takes minutes, so ask for it: pytest -m trial -s"""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mmvcod.engine.checkpoints import read_checkpoint
from tests.helpers import epoch_config, same_weights

EPOCHS = 30


@pytest.mark.trial
def test_twenty_kills_change_nothing(clips_root, checkpoint, tmp_path):
    cfg = epoch_config(clips_root, tmp_path)
    cfg.update(load_from=str(checkpoint), log_level="INFO")
    cfg.train_cfg.max_epochs = EPOCHS
    cfg.train_dataloader.num_workers = 2
    cfg.dump(tmp_path / "cfg.py")
    whole, broken = tmp_path / "whole", tmp_path / "broken"

    def start(folder):
        """Start training, and return once it has loaded the newest checkpoint."""
        saved = sorted(int(p.stem[6:]) for p in folder.glob("epoch_*.pth"))
        command = [sys.executable, "-um", "mmvcod", "train", tmp_path / "cfg.py"]
        process = subprocess.Popen(
            [*command, "--work-dir", folder, "--resume"],
            cwd=Path(__file__).parents[2],
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        loaded = next(line for line in process.stdout if " - Loaded " in line)
        assert str(folder / f"epoch_{saved[-1]}.pth" if saved else checkpoint) in loaded
        return process

    def finish(process):
        process.communicate()
        assert process.returncode == 0

    process, began = start(whole), time.monotonic()
    finish(process)
    epoch_seconds = (time.monotonic() - began) / EPOCHS

    rng, in_saves = random.Random(0), 0
    for kill in range(20):
        process = start(broken)
        partial = f".{process.pid}.*.pth"
        time.sleep(rng.uniform(0, 2 * epoch_seconds))
        while kill % 2 and process.poll() is None and not any(broken.glob(partial)):
            pass  # every other kill waits for a save to begin
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        in_saves += any(broken.glob(partial))
    left = sorted(path.name for path in broken.glob("epoch_*"))
    print(f"20 kills, {in_saves} during a save; the last left {left}")
    assert in_saves >= 3

    finish(start(broken))
    names = sorted(path.name for path in whole.glob("*.pth"))
    assert sorted(path.name for path in broken.glob("*.pth")) == names
    for name in names:
        pair = (read_checkpoint(run / name)["state_dict"] for run in (whole, broken))
        assert same_weights(*pair)
