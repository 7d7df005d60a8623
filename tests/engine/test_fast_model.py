import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from mmvcod.engine import devices
from mmvcod.engine.fast_model import FastModel
from mmvcod.engine.folding import fold_norms
from mmvcod.engine.onednn import pack_convolutions, use_onednn
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.models import TimmEncoder
from mmvcod.zoo.configs import load_config, nodes_with
from tests.golden import seeded_inputs, seeded_state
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
    for precision in ("fp32", devices.choose_precision(torch.device(device))):
        fast = FastModel(model, torch.device(device), precision)
        with fast.running():
            logits = fast.model(clip.to(device)).cpu()
        assert logits.dtype == torch.float32
        error = (logits - expected).norm() / expected.norm()
        assert error < (1e-4 if fast.precision == "fp32" else 0.04)
    with torch.no_grad():
        assert torch.equal(model(clip), expected)


@pytest.mark.slow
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


def rewritten(model):
    followers = fold_norms(model.eval().requires_grad_(False))
    if devices.has_onednn():
        pack_convolutions(model, followers)
    return model


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("resnet18", dict(layers=(1, 2, 1, 1))),
        ("resnet50", dict(layers=(2, 1, 1, 1))),
        ("res2net50d", dict(layers=(2, 2, 1, 1))),
        ("tf_efficientnet_b0", {}),
    ],
)
def test_timms_encoders_lose_their_norms_and_keep_their_features(name, options):
    encoder = TimmEncoder(name, pretrained=False, **options).eval()
    encoder.load_state_dict(seeded_state(encoder.state_dict()))
    frames = seeded_inputs(2, 84, 100)
    with torch.no_grad():
        expected, found = encoder(frames), rewritten(encoder)(frames)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert not any(isinstance(part, nn.BatchNorm2d) for part in encoder.modules())


@pytest.mark.parametrize("side", [3, 5])
@settings(max_examples=12)
@given(st.integers(1, 3), st.integers(14, 27), st.integers(22, 30), st.booleans())
def test_a_wide_convolution_is_exact_at_any_size(side, count, height, width, relu):
    conv = nn.Conv2d(64, 72, side, padding=side // 2)
    layers = nn.Sequential(conv, *[nn.ReLU()] * relu)
    x = torch.randn(count, 64, height, width)
    with torch.no_grad():
        expected, found = layers(x), rewritten(layers)(x)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("bias", [True, False])
def test_a_packed_linear_layer_is_exact_for_any_number_of_rows(bias):
    layer = nn.Linear(48, 200, bias).requires_grad_(False)
    use_onednn(layer)
    for shape in ((3,), (2, 70), (1, 9, 100), (5000,), (2, 70)):
        x = torch.randn(48, *shape).movedim(0, -1)
        expected = nn.functional.linear(x, layer.weight, layer.bias)
        torch.testing.assert_close(layer(x), expected, atol=1e-5, rtol=0)


@pytest.mark.skipif(not devices.cpu_has_bf16(), reason="this CPU has no bf16")
def test_a_linear_layer_packed_in_bf16_keeps_its_parameters():
    layer, x = nn.Linear(48, 200).requires_grad_(False), torch.randn(70, 48)
    expected = layer(x)
    use_onednn(layer, torch.bfloat16)
    assert layer(x).dtype == torch.bfloat16
    assert (layer(x) - expected).norm() < 0.01 * expected.norm()
    assert torch.equal(nn.Linear.forward(layer, x), expected)


def test_the_logits_layer_runs_in_fp32_under_bf16(monkeypatch):
    monkeypatch.setattr(devices, "cpu_has_bf16", lambda: True)
    monkeypatch.setattr("mmvcod.engine.fast_model.has_onednn", lambda: False)
    model = randomise(build_model(load_config("vcod/demo.py").to_dict()).model)
    fast = FastModel(model, CPU, "bf16")
    features = torch.randn(1, model.decode_head.channels, 4, 4).bfloat16()
    with fast.running():
        found = fast.model.decode_head.conv_seg(features)
    torch.testing.assert_close(found, model.decode_head.conv_seg(features.float()))


def test_fp32_turns_tf32_off_while_it_runs_on_a_gpu():
    fast = FastModel(build_model(load_config("vcod/demo.py").to_dict()).model, CPU)
    fast.device = torch.device("cuda")  # the switches exist without one
    assert torch.backends.cudnn.allow_tf32
    with fast.running():
        assert not torch.backends.cudnn.allow_tf32
        assert not torch.backends.cuda.matmul.allow_tf32
    assert torch.backends.cudnn.allow_tf32
