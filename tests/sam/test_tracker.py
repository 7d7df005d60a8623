import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.media.regions import bounding_box, iou
from mmvcod.sam import tracker as tracker_module
from mmvcod.sam.crops import Crop
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.prompts import Prompt, to_runs
from mmvcod.sam.tracker import Tracker
from tests.sam.scenes import RED, ColourMemory, ColourSam

SHAPE = (360, 640)


def animal(left, side=24):
    mask = np.zeros(SHAPE, bool)
    if left is not None:
        mask[100 : 100 + side, left : left + side] = True
    return mask


@pytest.fixture
def track(monkeypatch):
    monkeypatch.setattr(tracker_module, "ObjectMemory", ColourMemory)

    def run(masks, prompt):
        frames = [(mask[..., None] * RED).astype(np.uint8) for mask in masks]
        tracker = Tracker(FeatureStore(ColourSam(), frames.__getitem__, SHAPE, 2))
        return [tracker.prompt(0, prompt), *map(tracker.follow, range(1, len(masks)))]

    return run


@pytest.mark.parametrize(
    "prompt",
    [
        Prompt(box=bounding_box(animal(50))),
        Prompt(clicks=[[60, 110, 1]]),
        Prompt(to_runs(animal(50))),
    ],
)
def test_the_crop_moves_with_a_small_object(track, prompt):
    masks = [animal(left) for left in range(50, 600, 10)]
    for estimate, mask in zip(track(masks, prompt), masks, strict=True):
        assert iou(estimate.mask(SHAPE), mask) > 0.8
        assert max(estimate.crop.shape) < 300


def test_the_crop_widens_for_a_jump_a_growth_and_a_return(track):
    masks = [animal(50), animal(400), animal(300, 200), animal(None), animal(20, 60)]
    found = track(masks, Prompt(box=bounding_box(masks[0])))
    for estimate, mask in zip(found, masks, strict=True):
        assert iou(estimate.mask(SHAPE), mask) > 0.6


@given(
    st.integers(0, 639), st.integers(0, 359), st.integers(1, 640), st.integers(1, 360)
)
def test_a_crop_holds_its_box_and_pastes_back_in_place(left, top, width, height):
    box = [left, top, min(left + width, 640), min(top + height, 360)]
    crop = Crop.around(box, SHAPE, 1.6)
    assert crop.suits(box, 1.6)
    mask = np.zeros(SHAPE, bool)
    mask[box[1] : box[3], box[0] : box[2]] = True
    assert np.array_equal(crop.paste(crop.cut(mask).astype("f4"), SHAPE) > 0, mask)
