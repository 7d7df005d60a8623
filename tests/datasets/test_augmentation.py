import numpy as np
import pytest
from PIL import Image, ImageEnhance

from mmvcod.datasets.transforms.augmentation import (
    RandomBorderCrop,
    RandomEnhance,
    RandomMaskNoise,
)


@pytest.fixture(autouse=True)
def _seeded():
    np.random.seed(0)


@pytest.mark.parametrize("shape", [(1, 1), (9, 40), (100, 80)])
def test_the_crop_keeps_the_middle_of_frame_and_mask_alike(shape):
    image = np.stack([*np.indices(shape), np.zeros(shape)], 2)
    for _ in range(20):
        frame = dict(img=image, gt_seg_map=image[..., 0], seg_fields=["gt_seg_map"])
        cropped = RandomBorderCrop()(frame)
        assert np.array_equal(cropped["gt_seg_map"], cropped["img"][..., 0])
        before = cropped["img"][0, 0, :2]
        after = np.subtract(shape, 1) - cropped["img"][-1, -1, :2]
        assert (before + after).max() <= 30 and abs(before - after).max() <= 1


def test_colours_are_enhanced_as_rgb():
    rgb = np.random.randint(0, 256, (8, 8, 3), np.uint8)
    step = RandomEnhance((1, 1), (1, 1), (0.3, 0.3), (1, 1))
    expected = ImageEnhance.Color(Image.fromarray(rgb)).enhance(0.3)
    assert np.array_equal(step(dict(img=rgb[..., ::-1]))["img"][..., ::-1], expected)


def test_mask_noise_flips_half_of_its_share_and_spares_ignored_pixels():
    mask = np.repeat(np.uint8([[0], [1], [255]]), 1_000_000, axis=1)
    changed = RandomMaskNoise(0.02)(dict(gt_seg_map=mask))["gt_seg_map"] != mask
    assert changed.mean(1) == pytest.approx([0.01, 0.01, 0], rel=0.1)
