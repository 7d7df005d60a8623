import shutil

import pytest
import torch

from mmvcod.engine import devices
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.zoo.configs import load_config, nodes_with
from tests.helpers import randomise

pytestmark = pytest.mark.usefixtures("mmseg_scope")

CPU = torch.device("cpu")
DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


def model_and_logits(name, side=96):
    cfg = load_config(name)
    for encoder in nodes_with(cfg.model, "model_name"):
        encoder.model_name = encoder.model_name.replace("b2", "b0")
    model = randomise(build_model(cfg.to_dict()).model, 0.02)
    clip = torch.randn(5, 3, side, side)
    with torch.no_grad():
        for _ in range(5):  # gives the norms statistics worth folding
            model.train()(clip[..., :96, :96])
        return model.eval(), clip, model(clip)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("name", "side"),
    [
        ("vcod/demo.py", 384),  # large enough to be split into small batches
        ("vcod/yuv20k_b2.py", 96),
        ("examples/segformer_with_necks.py", 96),
        ("checks/stock_head_stage_two.py", 96),
    ],
)
def test_the_rewritten_model_computes_the_same(name, side, device):
    model, clip, expected = model_and_logits(name, side)
    exact = 1e-4 if device == "cpu" else 1e-2  # a GPU's convolutions use TF32
    for precision in ("fp32", devices.choose_precision(torch.device(device))):
        fast = FastModel(model, torch.device(device), precision)
        with fast.running():
            logits = fast.model(clip.to(device)).cpu()
        assert logits.dtype == torch.float32
        error = (logits - expected).norm() / expected.norm()
        assert error < (exact if fast.precision == "fp32" else 0.04)
    with torch.no_grad():
        assert torch.equal(model(clip), expected)


@pytest.mark.skipif(not shutil.which("g++"), reason="torch.compile needs a compiler")
def test_compiling_gives_the_eager_result():
    model, clip, expected = model_and_logits("vcod/demo.py")
    fast = FastModel(model, CPU, "fp32", compile=True)
    with fast.running():
        torch.testing.assert_close(fast.model(clip), expected, atol=1e-4, rtol=1e-4)
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] > 0


def test_a_model_too_small_to_gain_stays_exact():
    model, _, _ = model_and_logits("vcod/demo.py")
    assert FastModel(model, CPU).precision == "fp32"


def test_only_precisions_in_hardware_are_used(monkeypatch):
    monkeypatch.setattr(devices, "cpu_has_bf16", lambda: False)
    assert devices.choose_precision(CPU) == "fp32"
    with pytest.raises(InputError, match="auto, fp32, not 'bf16'"):
        devices.choose_precision(CPU, "bf16")
    for major, best in ((6, "fp32"), (7, "fp16"), (9, "bf16")):
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _, m=major: [m])
        assert devices.choose_precision(torch.device("cuda")) == best
