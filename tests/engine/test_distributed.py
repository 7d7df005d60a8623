"""Two real processes, joined by gloo on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from mmvcod.apis import test_model
from mmvcod.engine.checkpoints import read_checkpoint
from tests.helpers import epoch_config, same_weights, small_config

TOOLS = Path(__file__).parents[2] / "tools"
# Stands in for a cluster. It waits for each node, and never ends one for another.
SRUN = """#!/bin/bash
echo "$@" > srun_arguments
while [[ $1 == --* ]]; do shift; done
export SLURM_JOB_ID=7 SLURM_STEP_NODELIST=nodes
SLURM_PROCID=0 "$@" & first=$!
SLURM_PROCID=1 "$@"; second=$?
wait $first; echo $? $second > exit_codes
"""


@pytest.fixture
def launch(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, text in dict(srun=SRUN, scontrol="#!/bin/sh\necho 127.0.0.1").items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = os.environ | dict(
        PATH=f"{programs}:{os.environ['PATH']}",
        PYTHON=sys.executable,
        PORT=str(port),
        GLOO_SOCKET_IFNAME="lo0" if sys.platform == "darwin" else "lo",
        CUDA_VISIBLE_DEVICES="",
        OMP_NUM_THREADS="1",
        GPUS="2",
        GPUS_PER_NODE="1",
    )

    def run(cfg, script, *arguments):
        cfg.dump(tmp_path / "my config.py")
        command = [TOOLS / script, *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=900
        )

    return run


def test_two_nodes_end_with_the_same_weights(launch, clips_root, tmp_path):
    cfg = epoch_config(clips_root, tmp_path)  # one rank gets no clip to validate on
    done = launch(cfg, "slurm_train.sh", "long", "job", "my config.py")
    assert (tmp_path / "exit_codes").read_text() == "0 0\n", done.stderr
    assert "--nodes=2 --ntasks-per-node=1 --gres=gpu:1" in (
        (tmp_path / "srun_arguments").read_text()
    )
    first, second = (torch.load(tmp_path / f"rank_{rank}.pt") for rank in (0, 1))
    saved = read_checkpoint(tmp_path / "epoch_3.pth")
    assert same_weights(first["weights"], second["weights"])
    assert same_weights(first["weights"], saved["state_dict"])
    assert saved["meta"]["iter"] == 3  # four clips an epoch, two on each rank
    assert len({*first["clips"][:2], *second["clips"][:2]}) == 4
    assert len(list(tmp_path.glob("best_*.pth"))) == 1


def test_a_dead_rank_ends_the_job_on_the_other_node(launch, clips_root, tmp_path):
    cfg = epoch_config(clips_root, tmp_path, fault="kill", step=2, rank=1)
    launch(cfg, "slurm_train.sh", "long", "job", "my config.py")
    assert (tmp_path / "exit_codes").read_text() == "1 1\n"
    assert read_checkpoint(tmp_path / "epoch_1.pth")["meta"]["iter"] == 1


@pytest.mark.parametrize(
    ("clips", "round_up", "frames"),
    [(7, True, 22), (1, False, 4)],
    ids=["uneven and padded", "one rank gets none"],
)
def test_scores_are_those_of_one_process(
    clips, round_up, frames, launch, clips_root, checkpoint, tmp_path
):
    cfg = small_config(clips_root, tmp_path / "two")
    cfg.test_cfg = dict(type="ClipTestLoop")  # in fp32
    cfg.test_dataloader.batch_size = 1
    cfg.test_dataloader.sampler.round_up = round_up
    cfg.test_dataloader.dataset.update(overlap=2, indices=clips)
    done = launch(cfg, "dist_test.sh", "my config.py", checkpoint, 2)
    assert done.returncode == 0, done.stderr
    (report,) = (tmp_path / "two").glob("*/*.json")

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # as in each rank: the order of sums depends on it
    try:
        cfg.work_dir = str(tmp_path / "one")
        expected = test_model(cfg, checkpoint)
    finally:
        torch.set_num_threads(threads)
    scores = json.loads(report.read_text())
    assert scores["cod/frames"] == frames
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-9)
