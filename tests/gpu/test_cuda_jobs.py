"""The default detector, SAM 2 and the upscalers on a real GPU, against the CPU."""

import numpy as np
import pytest
import torch

from mmvcod.annotation import Refiner
from mmvcod.apis import VCODInferencer
from mmvcod.benchmark.footage import panning_frames, walking_frames
from mmvcod.media.regions import iou
from mmvcod.sam.features import FeatureStore
from mmvcod.sam.model import DETAILED, Sam
from mmvcod.sam.prompts import Prompt
from mmvcod.sam.tracker import Tracker
from mmvcod.sr import load_upscaler
from tests.gpu.device import DEVICE, needs_gpu
from tests.helpers import grey
from tests.sr import weights

pytestmark = [pytest.mark.slow, needs_gpu]


@pytest.fixture(scope="module")
def walk():
    """Frames, the body's box in the first, and its mask in each."""
    frames, boxes = zip(*walking_frames(360, 6), strict=True)
    pairs = zip(frames, panning_frames(360, 6), strict=True)
    return frames, boxes[0], [(frame != empty).any(axis=2) for frame, empty in pairs]


def test_the_default_detector_gives_the_cpus_maps(walk):
    def maps(device, precision):
        detector = VCODInferencer(device=device, precision=precision, refine=False)
        return np.stack([each.probability for each in detector.stream(walk[0])])

    expected = maps("cpu", "fp32")
    assert iou(expected > 127, np.stack(walk[2])) > 0.5
    assert iou(maps(DEVICE, "fp32") > 127, expected > 127) > 0.995
    assert iou(maps(DEVICE, "auto") > 127, expected > 127) > 0.95


def test_sam_follows_a_body_from_its_box(walk):
    frames, box, masks = walk
    shape = masks[0].shape
    sam = Sam(device=DEVICE, view=DETAILED)
    tracker = Tracker(FeatureStore(sam, frames.__getitem__, shape, 2))
    found = [tracker.prompt(0, Prompt(box=box)), *map(tracker.follow, range(1, 6))]
    for estimate, mask in zip(found, masks, strict=True):
        assert iou(estimate.mask(shape), mask) > 0.95


def test_sam_refines_a_rough_map_as_on_the_cpu(walk):
    frames, masks = walk[0], np.stack(walk[2])
    rough = np.roll(masks, 15, axis=1)

    def refined(device):
        pairs = zip(frames, map(grey, rough), strict=True)
        return np.stack(list(Refiner(device=device, coarse_maps=True)(pairs))) > 127

    expected = refined("cpu")
    assert iou(expected, masks) > iou(rough, masks) + 0.1
    assert iou(refined(DEVICE), expected) > 0.95


@pytest.mark.parametrize("layout", ["edsr", "esrgan", "art", "cat"])
def test_an_upscaler_gives_the_cpus_pixels(layout, tmp_path):
    torch.save(getattr(weights, layout)(), path := tmp_path / "weights.pt")
    pixels = weights.noise(40, 48)
    expected, found = (load_upscaler(str(path), d)(pixels) for d in ("cpu", DEVICE))
    assert np.abs(found.astype(int) - expected).max() <= 1
    assert np.mean(found != expected) < 1e-3  # only values that lie between two levels
