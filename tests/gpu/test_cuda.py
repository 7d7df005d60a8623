"""Every model on a real GPU. `make gpu-check` runs these."""

import os
import random

import numpy as np
import pytest
import torch
from mmengine.optim import OptimWrapper

from mmvcod.engine.devices import choose_precision
from mmvcod.engine.fast_model import FastModel
from mmvcod.engine.precision import AutocastOptimWrapper
from mmvcod.evaluation.metric import foreground_probability
from tests.gpu.models import CONFIGS, batch_of, build

DRY_RUN = bool(os.environ.get("MMVCOD_DRY_RUN"))  # on the CPU, to try the check itself
DEVICE = torch.device("cpu" if DRY_RUN else "cuda")
NAMES = ["vcod/demo.py"] if DRY_RUN else CONFIGS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("mmseg_scope"),
    pytest.mark.skipif(not (DRY_RUN or torch.cuda.is_available()), reason="no GPU"),
]


def probabilities(samples):
    return torch.stack(
        [foreground_probability(s.seg_logits.data).cpu() for s in samples]
    )


@pytest.mark.parametrize("name", NAMES)
def test_predictions_are_the_cpus(name, clips_root):
    cfg, model = build(name)
    with torch.no_grad():
        expected = model.eval().test_step(batch_of(cfg.test_dataloader, clips_root))
    for precision in {"fp32", choose_precision(DEVICE)}:
        fast = FastModel(model, DEVICE, precision)
        actual = fast.test_step(batch_of(cfg.test_dataloader, clips_root))
        error = (probabilities(actual) - probabilities(expected)).abs().mean()
        assert error < (1e-4 if precision == "fp32" else 0.02), precision


@pytest.mark.parametrize("name", NAMES)
def test_a_training_step_in_bf16_follows_fp32(name, clips_root):
    cfg, model = build(name)
    model.to(DEVICE).train()
    optimizer = torch.optim.SGD(model.parameters(), lr=0)
    losses = []
    for wrapper in (OptimWrapper, AutocastOptimWrapper):
        torch.manual_seed(0)
        np.random.seed(0)
        random.seed(0)
        batch = batch_of(cfg.train_dataloader, clips_root)
        losses.append(model.train_step(batch, wrapper(optimizer))["loss"].item())
    assert losses[1] == pytest.approx(losses[0], rel=0.05)
    assert all(weight.isfinite().all() for weight in model.parameters())
