import sys
import warnings

import cv2
import numpy as np
import py_sod_metrics as sod
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mmvcod.errors import InputError, MissingFrameworkError
from mmvcod.evaluation import SCORE_KEYS, score_frame
from tests.helpers import blob, grey


def library_scores(pred, gt):
    """PySODMetrics as its README uses it, with none of our code."""
    overlap = sod.FmeasureV2(
        {
            "dice": sod.DICEHandler(True, False, with_binary=True),
            "iou": sod.IOUHandler(True, False, with_binary=True),
        }
    )
    found = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        metrics = sod.Smeasure(), sod.WeightedFmeasure(), sod.MAE(), sod.Emeasure()
        for metric in (*metrics, sod.Fmeasure(), overlap):
            metric.step(pred, grey(gt))
            found.update(metric.get_results())
    scores = {key: found[key] for key in ("sm", "wfm", "mae")}
    for name in ("em", "fm", "dice", "iou"):
        curve, single = found[name].values()
        if name in ("em", "fm"):
            curve, single = single, curve
        scores[f"{name}_{'adp' if name in ('em', 'fm') else 'bin'}"] = single
        scores |= {f"{name}_mean": curve.mean(), f"{name}_max": curve.max()}
    return scores, found["pr"]


def assert_matches_library(pred, gt):
    expected, curves = library_scores(pred, gt)
    actual = score_frame(pred, gt)
    assert list(actual) == list(SCORE_KEYS)
    assert np.isfinite(actual.vector).all()
    for key in SCORE_KEYS:
        if not np.isnan(expected[key]):
            assert actual[key] == pytest.approx(expected[key], abs=1e-6, rel=0), key
    np.testing.assert_allclose(actual.curve("precision"), curves["p"][::-1], atol=1e-9)
    np.testing.assert_allclose(actual.curve("recall"), curves["r"][::-1], atol=1e-9)


def one_pixel(rng, shape):
    mask = np.zeros(shape, bool)
    mask[tuple(rng.integers(shape))] = True
    return mask


MASKS = {
    "empty": lambda rng, shape: np.zeros(shape, bool),
    "full": lambda rng, shape: np.ones(shape, bool),
    "one pixel": one_pixel,
    "one hole": lambda rng, shape: ~one_pixel(rng, shape),
    "blob": lambda rng, shape: blob(rng, shape),
    "speckle": lambda rng, shape: rng.random(shape) < rng.choice([0.01, 0.05, 0.5]),
    "last row": lambda rng, shape: np.indices(shape)[0] == shape[0] - 1,
}
MAPS = {
    "constant": lambda rng, gt: np.full(gt.shape, rng.integers(256)),
    "black or white": lambda rng, gt: np.full(gt.shape, rng.choice([0, 255])),
    "perfect": lambda rng, gt: grey(gt),
    "inverted": lambda rng, gt: grey(~gt),
    "noise": lambda rng, gt: rng.integers(256, size=gt.shape),
    "narrow": lambda rng, gt: rng.integers(3, size=gt.shape) + rng.integers(250),
    "few levels": lambda rng, gt: rng.choice(rng.integers(256, size=3), gt.shape),
    "plateau": lambda rng, gt: np.where(gt, rng.integers(256, size=gt.shape), 77),
    "blurred": lambda rng, gt: cv2.blur(np.roll(grey(gt), 2, 1), (5, 5)),
    "one pixel": lambda rng, gt: grey(one_pixel(rng, gt.shape)),
}


@pytest.mark.parametrize("mask_kind", MASKS)
@pytest.mark.parametrize("map_kind", MAPS)
@settings(max_examples=25)
@given(st.integers(0, 2**32), st.tuples(st.integers(1, 48), st.integers(1, 48)))
def test_every_score_is_pysodmetrics_within_1e_6(mask_kind, map_kind, seed, shape):
    rng = np.random.default_rng(seed)
    gt = MASKS[mask_kind](rng, shape)
    assert_matches_library(MAPS[map_kind](rng, gt).astype(np.uint8), gt)


@pytest.mark.parametrize("seed", range(10))
def test_windows_around_scattered_objects_lose_nothing(seed):
    rng = np.random.default_rng(seed)
    gt = np.zeros((420, 900), np.uint8)
    for _ in range(rng.integers(1, 6)):
        centre = rng.integers((900, 420)).tolist()
        cv2.circle(gt, centre, int(rng.integers(1, 40)), 1, -1)
    kind = ("noise", "blurred", "plateau")[seed % 3]
    assert_matches_library(MAPS[kind](rng, gt > 0).astype(np.uint8), gt > 0)


def test_s_is_finite_where_the_library_gives_nan():
    gt = np.zeros((4, 4), bool)
    gt[3, 1] = True
    assert np.isnan(library_scores(grey(gt), gt)[0]["sm"])
    for backend in ("fast", "pysodmetrics"):
        assert score_frame(grey(gt), gt, backend)["sm"] == pytest.approx(1)


def test_the_two_back_ends_agree_on_whole_curves():
    pred = np.random.default_rng(0).integers(9, 200, (24, 32), np.uint8)
    np.testing.assert_allclose(
        score_frame(pred, blob(1)).vector,
        score_frame(pred, blob(1), "pysodmetrics").vector,
        atol=1e-6,
    )


def test_memory_layout_does_not_matter():
    pred = np.random.default_rng(0).integers(256, size=(24, 32), dtype=np.uint8)
    from_pillow = np.asarray(Image.fromarray(blob(1)))  # True is stored as 255
    assert_matches_library(pred.T[::-1], from_pillow.T[::-1])


def test_counts_stay_exact_past_float32s_integers():
    gt = np.zeros((4320, 7680), bool)
    gt[0, 0] = True
    assert score_frame(grey(~gt), gt).curve("precision")[0] == 1 / gt.size


@pytest.mark.parametrize(
    ("pred", "gt"),
    [
        (np.zeros((2, 2)), np.zeros((2, 2), bool)),
        (np.zeros((2, 2), np.uint8), np.zeros((2, 2), np.uint8)),
        (np.zeros((2, 3), np.uint8), np.zeros((2, 2), bool)),
    ],
)
def test_other_types_and_shapes_are_refused(pred, gt):
    with pytest.raises(InputError, match="Need"):
        score_frame(pred, gt)


def test_the_reference_back_end_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "py_sod_metrics", None)
    assert score_frame(grey(blob(1)), blob(1)).vector.any()
    with pytest.raises(MissingFrameworkError, match="--no-deps pysodmetrics"):
        score_frame(grey(blob(1)), blob(1), "pysodmetrics")
