"""A checkpoint that release 0.1.0 wrote still predicts, tests and resumes."""

import lzma
from pathlib import Path

import pytest
import torch

from mmvcod.apis import VCODInferencer, test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.inference.loading import load_model
from mmvcod.zoo.config_edits import set_data
from mmvcod.zoo.configs import load_config
from tests.golden import assert_golden, seeded_frames

FOLDER = Path(__file__).with_name("released")


@pytest.fixture
def released(tmp_path):
    path = tmp_path / "iter_2.pth"
    path.write_bytes(lzma.decompress((FOLDER / "iter_2.pth.xz").read_bytes()))
    return path


@pytest.fixture
def cfg(clips_root, tmp_path):
    """Its config, but for theta, which only the checkpoint knows."""
    cfg = load_config(FOLDER / "config.py")
    cfg.update(work_dir=str(tmp_path), log_level="WARNING")
    cfg.model.neck[1].theta = 0.158
    set_data(cfg, data_root=clips_root)
    return cfg


def test_it_predicts_what_it_did(released):
    with torch.no_grad():
        logits = load_model(weights=released).model(20 * seeded_frames(5, 96, 96))
    assert_golden(logits, "released", "logits", tolerance=1e-3)
    frames = (seeded_frames(6, 30, 40) * 255).byte().permute(0, 2, 3, 1).contiguous()
    results = VCODInferencer(None, released).stream(frames.numpy())
    assert [result.probability.shape for result in results] == [(30, 40)] * 6


def test_it_tests_with_its_own_theta(released, cfg, capsys):
    assert test_model(cfg, released)["cod/frames"] == 22
    assert "theta is 0.458 in the checkpoint" in capsys.readouterr().out


def test_it_resumes_with_its_own_theta(released, cfg):
    cfg.resume = True
    last = read_checkpoint(train_model(cfg))
    assert last["optimizer"]["state"][0]["step"] == 4
    assert last["meta"]["mmvcod"]["config"]["model"]["neck"][1]["theta"] == 0.458
