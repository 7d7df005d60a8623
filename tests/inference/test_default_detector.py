"""The shipped detector with its real encoder, on real and staged footage."""

import csv

import cv2
import numpy as np
import pytest

from mmvcod.apis import VCODInferencer
from mmvcod.cli.main import main
from mmvcod.media.images import read_frame, read_map
from mmvcod.media.masks import read_mask
from mmvcod.media.regions import iou
from tests.helpers import save

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def detect(shared_data):
    detector = VCODInferencer(refine=False)
    return lambda frames, **options: list(detector.stream(frames, **options))


@pytest.fixture(scope="module")
def clip(shared_data):
    def read(name, start=0, count=5):
        folder = shared_data / "moca_peers" / "clips" / name
        files = (sorted((folder / part).iterdir()) for part in ("Imgs", "GT"))
        frames, masks = (names[start : start + count] for names in files)
        return list(map(read_frame, frames)), list(map(read_mask, masks))

    return read


def found(results, masks):
    return np.mean([iou(r.mask, mask) for r, mask in zip(results, masks, strict=True)])


def test_the_command_needs_no_weights(clip, tmp_path):
    frames, masks = clip("arctic_fox", start=20)
    for at, frame in enumerate(frames):
        save(tmp_path / "fox" / f"{at}.png", frame)
    assert main(["predict", str(tmp_path / "fox"), "--out", str(tmp_path / "out")]) == 0
    for at, mask in enumerate(masks):
        assert iou(read_map(tmp_path / f"out/fox/masks/{at}.png") > 127, mask) > 0.75
    with (tmp_path / "out" / "summary.csv").open(encoding="utf-8-sig") as file:
        assert {row["present"] for row in csv.DictReader(file)} == {"1"}


def test_a_single_photo_is_judged_by_appearance(detect, shared_data):
    photo = read_frame(sorted((shared_data / "trail_burst").glob("*.JPG"))[4])
    heron, bank = detect([photo, photo[60:700, 1000:]], stills=True)
    left, top, right, bottom = heron.boxes[0]
    assert left < 1120 < right and top < 1130 < bottom and right - left < 500
    assert not bank.present and bank.confidence < heron.confidence


def test_two_animals_are_both_found(detect, clip):
    (foxes, first), (spiders, second) = clip("arctic_fox"), clip("flower_crab_spider_0")
    pairs = zip(foxes, spiders, strict=True)
    results = detect([np.hstack([a[:, :380], b[:, 200:]]) for a, b in pairs])
    for result, fox, spider in zip(results, first, second, strict=True):
        assert iou(result.mask[:, :380], fox[:, :380]) > 0.3
        assert iou(result.mask[:, 380:], spider[:, 200:]) > 0.3


def test_a_tiny_animal_is_found(detect, clip):
    frames, masks = clip("moth", start=17)
    bark = cv2.copyMakeBorder(
        frames[0][30:150, :100], 0, 240, 0, 440, cv2.BORDER_REFLECT
    )
    scenes, truths = [bark.copy() for _ in frames], np.zeros((5, 360, 540), bool)
    for scene, truth, frame, mask in zip(scenes, truths, frames, masks, strict=True):
        scene[120:240, 200:470], truth[120:240, 200:470] = frame[30:150], mask[30:150]
    assert truths.mean() < 0.002
    assert found(detect(scenes), truths) > 0.3


def test_an_animal_that_stops_is_kept(detect, clip):
    frames, masks = clip("moth", start=14, count=8)
    noise = np.random.default_rng(0).normal(0, 1, (150, *frames[-1].shape))
    resting = (frames[-1] + noise).clip(0, 255).astype(np.uint8)
    moving = [frame for frame in frames for _ in range(3)]
    results = detect([*moving, *resting])
    assert found(results[-100:], masks[-1:] * 100) > 0.4


def swaying(frame, time, strength, wavelength):
    """Waves that grow towards the frame's right side."""
    rows, columns = np.indices(frame.shape[:2], np.float32)
    reach = strength * (2 * columns / columns.max() - 1).clip(0, 1)
    shift = reach * np.sin(1.3 * time + rows / wavelength + columns / (3 * wavelength))
    return cv2.remap(frame, columns + shift, rows + shift / 3, cv2.INTER_LINEAR)


def clock(frame, time):
    frame = frame.copy()
    frame[-24:] = 0
    text = f"2024-05-01 06:14:{7 * time:02d}  9C"
    return cv2.putText(frame, text, (8, len(frame) - 6), 0, 0.6, (255, 255, 255), 2)


@pytest.mark.parametrize("kind", ["wind", "water", "pan", "clock", "cut"])
def test_other_change_is_no_animal(detect, clip, shared_data, kind):
    bushes = clip("mongoose", count=1)[0][0][:200, 240:]
    davis = shared_data / "davis" / "JPEGImages" / "480p"
    pond = [
        read_frame(file)[:, 600:] for file in sorted((davis / "blackswan").iterdir())
    ]
    frames = dict(
        wind=[swaying(bushes, time, 6, 40) for time in range(5)],
        water=pond[:5],
        pan=[bushes[:, 20 * time : 300 + 20 * time] for time in range(5)],
        clock=[clock(bushes, time) for time in range(5)],
        cut=[bushes] * 3 + [cv2.resize(pond[0], bushes.shape[1::-1])] * 3,
    )[kind]
    assert max(result.confidence for result in detect(frames)) < 0.5
