"""Every model on a real GPU. `make gpu-check` runs these."""

import random

import numpy as np
import pytest
import torch
from mmengine.optim import OptimWrapper

from mmvcod.engine.devices import choose_precision
from mmvcod.engine.fast_model import FastModel
from mmvcod.engine.precision import AutocastOptimWrapper
from mmvcod.evaluation.metric import foreground_probability
from tests.gpu.device import DEVICE, DRY_RUN, needs_gpu
from tests.gpu.models import CONFIGS, batch_of, build

NAMES = ["vcod/demo.py"] if DRY_RUN else CONFIGS

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("mmseg_scope"), needs_gpu]


def probabilities(samples):
    return torch.stack(
        [foreground_probability(s.seg_logits.data).cpu() for s in samples]
    )


@pytest.mark.parametrize("name", NAMES)
def test_predictions_are_the_cpus(name, clips_root):
    cfg, model = build(name)
    with torch.no_grad():
        expected = model.eval().test_step(batch_of(cfg.test_dataloader, clips_root))
    device = torch.device(DEVICE)
    for precision in {"fp32", choose_precision(device)}:
        fast = FastModel(model, device, precision)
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
