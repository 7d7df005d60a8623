import cv2
import numpy as np
import pytest

from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.media.scene_cuts import is_cut, split_at_cuts


def landscape(seed):
    noise = np.random.default_rng(seed).normal(size=(400, 700, 3))
    smooth = sum(cv2.GaussianBlur(noise, (0, 0), s) * s for s in (3, 9))
    return np.clip(110 + 40 * smooth / smooth.std(), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", range(4))
def test_a_pan_or_a_flash_is_no_cut_but_another_place_is(seed):
    first = landscape(seed)[:360, :480]
    assert not is_cut(first, landscape(seed)[30:390, 120:600])
    assert not is_cut(first, cv2.convertScaleAbs(first, alpha=1.3, beta=10))
    assert is_cut(first, landscape(seed + 10)[:360, :480])
    assert is_cut(np.zeros_like(first), first)


def test_shots_of_like_texture_are_told_apart():
    rng = np.random.default_rng(0)
    frames = [f for length in (7, 1, 12) for f, _ in camouflage_frames(rng, length)]
    assert [len(list(shot)) for shot in split_at_cuts(frames)] == [7, 1, 12]
