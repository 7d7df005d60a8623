import os

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from spandrel import MAIN_REGISTRY

import mmvcod.sr.architectures  # noqa: F401
from mmvcod.errors import InputError
from mmvcod.sr import load_upscaler, networks
from mmvcod.sr.resize import enlarge
from mmvcod.sr.tiling import in_tiles
from mmvcod.sr.upscalers import Checkpoint, Nearest
from tests.golden import assert_golden, golden, sampled
from tests.sr.weights import art, cat, edsr, esrgan, noise, swinir


def saved(content, folder):
    torch.save(content, folder / "weights.pt")
    return str(folder / "weights.pt")


# Every 101st value that sanghyun-son/EDSR-PyTorch computes from these weights, / 255.
@pytest.mark.parametrize(
    ("width", "steps", "official"),
    [
        (8, (2,), [0.475331, 0.50763, 0.495279, 0.514339, 0.326634]),
        (8, (3,), [0.453037, 0.521409, 0.442774, 0.521664, 0.514476]),
        (8, (2, 2), [0.452705, 0.453523, 0.489736, 0.526245, 0.298502]),
        (256, (2,), [0.464523, 0.366783, 0.451578, 0.506216, 0.378623]),
    ],
)
def test_edsr_gives_the_official_values(width, steps, official, tmp_path):
    weights, pixels = edsr(width, 2, steps), noise(6, 7)
    model = MAIN_REGISTRY.load(weights).model
    output = model(torch.tensor(pixels).permute(2, 0, 1)[None] / 255)
    assert output.flatten()[::101][:5].tolist() == pytest.approx(official, abs=1e-5)

    upscaler = load_upscaler(saved(weights, tmp_path), "cpu")
    assert upscaler.scale == np.prod(steps)
    values = upscaler(pixels).transpose(2, 0, 1).flatten()[::101][:5]
    assert values.tolist() == [round(value * 255) for value in official]


@pytest.mark.parametrize("form", ["bare", "params_ema", "safetensors"])
def test_esrgan_gives_the_official_values(form, tmp_path):
    if form == "safetensors":
        save_file(esrgan(), path := str(tmp_path / "weights.safetensors"))
    else:
        path = saved(esrgan() if form == "bare" else {form: esrgan()}, tmp_path)
    values = load_upscaler(path, "cpu")(noise(6, 7)).flatten()[::202]
    # From xinntao/ESRGAN's RRDBNet.
    assert values.tolist() == [89, 89, 16, 202, 93, 185, 212, 124, 41, 161]


RECTANGLES = ((4, 16), (4, 16))
# The golden values come from gladzhang/ART and zhengchen1999/CAT, run by their own
# test code, which tiles (ART) or pads (CAT).
TRANSFORMERS = {
    "art": (art, dict(), (19, 26)),
    "art_s_x3": (art, dict(mlp_ratio=2, steps=(3,)), (19, 26)),
    "art_tiled": (art, dict(steps=(2,)), (11, 263)),
    "art_tiny": (art, dict(), (5, 13)),
    "cat_a": (cat, dict(), (19, 26)),
    "cat_a_2_x2": (cat, dict(windows=((0, 4), (0, 4)), steps=(2,)), (19, 26)),
    "cat_r": (cat, dict(windows=RECTANGLES), (19, 35)),
    "cat_r_2_x3": (cat, dict(windows=RECTANGLES, mlp_ratio=2, steps=(3,)), (16, 20)),
}


@pytest.mark.parametrize("case", TRANSFORMERS)
def test_art_and_cat_give_the_official_values(case, tmp_path):
    layout, options, shape = TRANSFORMERS[case]
    content, pixels = {"params": layout(**options)}, noise(*shape)
    image = torch.tensor(pixels).permute(2, 0, 1)[None] / 255
    assert_golden(MAIN_REGISTRY.load(content)(image), "upscalers", case)

    large = load_upscaler(saved(content, tmp_path), "cpu")(pixels).transpose(2, 0, 1)
    assert np.abs(sampled(large) - 255 * golden("upscalers", case)).max() < 0.51


def test_a_grey_network_takes_each_channel(tmp_path):
    upscaler = load_upscaler(saved(esrgan(colours=1), tmp_path), "cpu")
    pixels = noise(6, 7)
    swapped = upscaler(pixels[..., ::-1])[..., ::-1]
    assert np.abs(upscaler(pixels).astype(int) - swapped).max() <= 1


def test_swinir_loads_and_keeps_its_windows_in_tiles(tmp_path):
    model = swinir(scale=2)
    path, pixels = saved({"params": model.state_dict()}, tmp_path), noise(24, 139)
    with torch.no_grad():
        direct = model(torch.tensor(pixels).permute(2, 0, 1)[None] / 255)
    expected = direct[0].permute(1, 2, 0).clamp(0, 1).numpy() * 255
    assert expected.std() > 5
    for tile in (256, 80):
        assert np.abs(Checkpoint(path, tile)(pixels) - expected).max() < 1


def test_tiles_match_the_whole_image(tmp_path):
    path, pixels = saved(edsr(), tmp_path), noise(70, 101)
    whole = Checkpoint(path)(pixels).astype(int)
    assert np.abs(Checkpoint(path, tile=48, overlap=24)(pixels) - whole).max() <= 1
    assert np.abs(Checkpoint(path, tile=48, overlap=0)(pixels) - whole).max() > 10


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 20), st.data())
def test_tiles_cover_any_size_and_stay_small(height, width, tile, data):
    overlap, pixels = data.draw(st.integers(0, tile // 2)), noise(height, width)

    def checked(piece):
        assert max(piece.shape[:2]) <= tile
        return Nearest(3)(piece)

    expected = np.kron(pixels, np.ones((3, 3, 1), np.uint8))
    assert np.array_equal(in_tiles(checked, pixels, 3, tile, overlap), expected)


def test_tiles_that_disagree_fade_into_each_other():
    shades = iter([100, 132])

    def flat(piece):
        return np.full_like(Nearest(4)(piece), next(shades))

    row = in_tiles(flat, noise(1, 72), 4, 48, 24)[0, :, 0].astype(int)
    assert (row[0], row[-1], np.abs(np.diff(row)).max()) == (100, 132, 1)


def test_fingerprint_follows_weights_and_settings(tmp_path):
    first = load_upscaler(path := saved(edsr(), tmp_path))
    assert first.fingerprint() == load_upscaler(path).fingerprint()
    others = [Checkpoint(path, tile=128), Checkpoint(path, res_scale=0.1)]
    prints = {upscaler.fingerprint() for upscaler in others}
    second = load_upscaler(saved(edsr(seed=1), tmp_path))
    prints |= {u.fingerprint() for u in (first, second, load_upscaler("bicubic"))}
    assert len(prints) == 5


def test_bicubic_by_name():
    pixels = noise(5, 6)
    assert np.array_equal(load_upscaler("bicubic")(pixels), enlarge(pixels, 4))


def test_bad_files_are_named_and_run_no_code(tmp_path, monkeypatch):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    cut = {key: value for key, value in edsr().items() if key != "tail.1.bias"}
    broken = edsr() | {"tail.1.bias": torch.full((3,), torch.nan)}
    for content, cause in (
        ({"params": Trap()}, "plain weights"),
        ({"layer": torch.zeros(1)}, "no upscaler that we read"),
        (cut, "Missing key.*tail.1.bias"),
        (art(mlp_ratio=1), "neither ART nor ART-S"),
        (esrgan(colours=4), "RGB into RGB"),
        (broken, "not a number"),
    ):
        with pytest.raises(InputError, match=f"weights.pt.*{cause}"):
            load_upscaler(saved(content, tmp_path))(noise(4, 4))
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="res_scale is for EDSR, not ESRGAN"):
        Checkpoint(saved(esrgan(), tmp_path), res_scale=0.1).fingerprint()
    with pytest.raises(InputError, match="no such checkpoint"):
        load_upscaler(str(tmp_path / "absent.pth"))
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install spandrel"):
        load_upscaler(saved(esrgan(), tmp_path))
