"""Choices that depend on the hardware, made with a stand-in for it."""

import os
import re
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from mmengine.config import Config
from mmengine.optim import AmpOptimWrapper

import tests.engine.probe  # noqa: F401
from mmvcod.apis import train_model
from mmvcod.engine import ClipRunner, distributed
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.engine.devices import find_device
from mmvcod.engine.precision import use_mixed_precision
from mmvcod.errors import InputError
from tests.helpers import small_config

DEVICE = "mmengine.device.utils.DEVICE"


def test_apple_silicon_runs_on_its_cpu(monkeypatch, clips_root, tmp_path):
    monkeypatch.setattr(DEVICE, "mps")
    assert find_device(None).type == "cpu"
    monkeypatch.setattr(DEVICE, "mps")
    assert train_model(small_config(clips_root, tmp_path, max_iters=1)).exists()


@pytest.mark.parametrize(
    ("major", "wrapper"), [(7, "AmpOptimWrapper"), (8, "AutocastOptimWrapper")]
)
def test_amp_prefers_bf16(major, wrapper, monkeypatch):
    monkeypatch.setattr(DEVICE, "cuda")
    monkeypatch.setattr("torch.cuda.get_device_capability", lambda _: (major, 0))
    cfg = Config(dict(optim_wrapper=dict(type="OptimWrapper")))
    use_mixed_precision(cfg)
    assert cfg.optim_wrapper.type == wrapper


@pytest.mark.skipif(torch.__version__ < "2.3", reason="no loss scaler for a CPU")
def test_an_fp16_overflow_skips_its_step(monkeypatch, clips_root, tmp_path):
    module = sys.modules[AmpOptimWrapper.__module__]
    monkeypatch.setattr(module, "is_cuda_available", lambda: True)
    monkeypatch.setattr(module, "GradScaler", lambda: torch.amp.GradScaler("cpu"))
    cfg = small_config(clips_root, tmp_path, max_iters=3)
    cfg.optim_wrapper.update(type="AmpOptimWrapper", dtype="bfloat16")
    cfg.optim_wrapper.optimizer.fused = False
    cfg.train_dataloader.batch_size = 1
    monkeypatch.setattr(AmpOptimWrapper, "optim_context", lambda *_: nullcontext())
    cfg.custom_hooks = [dict(type="ProbeHook", fault="overflow", step=2)]
    last = read_checkpoint(train_model(cfg))
    assert last["optimizer"]["state"][0]["step"] == 2
    assert all(tensor.isfinite().all() for tensor in last["state_dict"].values())


def test_a_failed_rank_does_not_wait_for_the_others(monkeypatch, clips_root, tmp_path):
    at_exit = set()
    exits = SimpleNamespace(register=at_exit.add, unregister=at_exit.discard)
    monkeypatch.setattr(distributed, "atexit", exits)
    monkeypatch.setattr("mmengine.runner.runner.init_dist", lambda *_, **__: None)
    monkeypatch.setattr(ClipRunner, "wrap_model", lambda _, __, model: model)
    cfg = small_config(clips_root, tmp_path / "well", max_iters=1)
    cfg.launcher = "mpi"
    train_model(cfg)
    assert len(at_exit) == 1
    cfg.work_dir = str(tmp_path / "failed")
    cfg.custom_hooks = [dict(type="ProbeHook", fault="nan loss", step=1)]
    with pytest.raises(InputError, match="loss is nan"):
        train_model(cfg)
    assert not at_exit


@pytest.mark.skipif(sys.platform != "linux", reason="reads OpenMP's report")
def test_waiting_threads_spin_only_briefly():
    env = {k: v for k, v in os.environ.items() if "OMP_" not in k}
    env["OMP_DISPLAY_ENV"] = "VERBOSE"
    code = "import mmvcod, torch; torch.ones(99, 999).exp()"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True)
    assert re.search(rb"GOMP_SPINCOUNT = '1000'|KMP_BLOCKTIME ?= ?'?0", done.stderr)
