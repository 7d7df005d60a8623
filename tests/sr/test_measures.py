import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from mmvcod.errors import InputError
from mmvcod.media.images import read_frame
from mmvcod.sr.measures import degradation, fidelity
from mmvcod.sr.resize import enlarge, reduce
from tests.sr.weights import noise


def test_set5_gives_matlabs_pixels_and_the_published_scores(shared_data):
    scores = []
    for path in (shared_data / "set5/HR").iterdir():
        original = read_frame(path)
        small = read_frame(shared_data / f"set5/LR_x4/{path.stem}x4.png")
        assert np.array_equal(reduce(original, 4), small)
        scores.append(fidelity(original, enlarge(small, 4), "y", 4))
    psnr, ssim = np.mean(scores, axis=0)
    assert (round(psnr, 2), round(ssim, 3)) == (28.43, 0.811)


def by_the_formula(pixels, factor):
    """Keys' kernel on a mirrored image: down the columns, then along the rows."""
    for _ in range(2):
        length, stretch = len(pixels), min(factor, 1)
        centres = (np.arange(np.ceil(length * factor)) + 0.5) / factor - 0.5
        taps = np.arange(-16, length + 16)
        x = np.abs(centres[:, None] - taps) * stretch
        near, far = 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2
        kernel = np.select([x <= 1, x < 2], [near, far]) * stretch
        mirrored = np.r_[0:length, length - 1 : -1 : -1][taps % (2 * length)]
        pixels = np.tensordot(kernel, pixels[mirrored], 1)
        pixels = np.floor(pixels + 0.5).clip(0, 255).swapaxes(0, 1)
    return pixels


@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from([2, 3, 4]))
def test_any_size_follows_the_formula(height, width, scale):
    pixels = noise(height, width)
    for resize, factor in ((reduce, 1 / scale), (enlarge, scale)):
        resized, expected = resize(pixels, scale), by_the_formula(pixels, factor)
        assert resized.shape == expected.shape
        assert np.abs(resized - expected).max() <= 1


@pytest.mark.parametrize(("channel", "border"), [("y", 4), ("y", 0), ("rgb", 2)])
def test_fidelity_matches_scikit_image(channel, border):
    original = enlarge(noise(15, 20), 2)
    restored = enlarge(reduce(original, 2), 2)
    a, b = (
        (rgb2ycbcr(image)[..., :1] if channel == "y" else image)[
            border : 30 - border, border : 40 - border
        ]
        for image in (original, restored)
    )
    wang = dict(gaussian_weights=True, use_sample_covariance=False, channel_axis=2)
    expected = (
        peak_signal_noise_ratio(a, b, data_range=255),
        structural_similarity(a, b, data_range=255, **wang),
    )
    assert fidelity(original, restored, channel, border) == pytest.approx(expected)


def test_fidelity_at_its_limits():
    pixels = noise(19, 19)
    assert fidelity(pixels, pixels, "y", 4) == pytest.approx((100, 1))
    with pytest.raises(InputError, match="19x19 is too small"):
        fidelity(pixels, pixels, "y", 5)


def test_degradation_of_a_worked_example():
    baseline = dict(sm=0.80, em_mean=0.90, wfm=0.70, mae=0.040)
    scores = dict(sm=0.76, em_mean=0.81, wfm=0.49, mae=0.050)  # 5%, 10%, 30%; 25%
    assert degradation(baseline, scores) == pytest.approx(dict(Avg_D=15, DM=25))
    assert degradation(scores, baseline)["DM"] == pytest.approx(-20)

    perfect = baseline | dict(mae=0.0)
    assert degradation(perfect, perfect) == dict(Avg_D=0, DM=0)
    assert degradation(perfect, scores) == dict(Avg_D=pytest.approx(15), DM=None)
    assert degradation(baseline | dict(wfm=0.0), scores)["Avg_D"] is None
