"""Every published layout gives the clean layout's scores, and the right clips."""

import numpy as np
import pytest

from mmvcod.data.layouts import find_sequences
from mmvcod.evaluation import score_folder, score_frame
from mmvcod.media.images import read_frame
from mmvcod.media.masks import read_mask
from tests.helpers import blob, grey, save
from tests.media.test_masks import ENCODINGS

NUMBERS = {
    "snow_leopard_4.1": (0, 5, 10, 13),
    "sand cat2": (1, 9, 100),
    "train": (3, 8),
}


def prediction(seed):
    noise = np.random.default_rng(seed).integers(60, size=(24, 32), dtype=np.uint8)
    return np.roll(blob(seed), 2, axis=1) * np.uint8(180) + noise


def write(root, frame, mask, pred, numbers=NUMBERS, encode=grey):
    for name, series in numbers.items():
        for n in series:
            if frame:
                save(
                    root / "gt" / frame.format(s=name, n=n), np.full((24, 32), n, "u1")
                )
            save(root / "gt" / mask.format(s=name, n=n), encode(blob(n)))
            save(root / "pred" / pred.format(s=name, n=n), prediction(n))


def assert_clean_scores(root, numbers=NUMBERS, **options):
    result = score_folder(root / "pred", root / "gt", workers=1, **options)
    by_sequence = [
        np.mean([score_frame(prediction(n), blob(n)).vector for n in series], axis=0)
        for series in numbers.values()
    ]
    np.testing.assert_allclose(result.overall.vector, np.mean(by_sequence, axis=0))
    assert result.total.frames == sum(map(len, numbers.values()))
    return result


VIDEO_LAYOUTS = {
    "YUV20K": (
        "YUV20K/{s}/Imgs/{n:05}.png",
        "YUV20K/{s}/GT/{n:05}.png",
        "{s}/{n:05}.png",
    ),
    "MoCA-Mask": (
        "MoCA_Video/TestDataset_per_sq/{s}/Imgs/{n:05}.jpg",
        "MoCA_Video/TestDataset_per_sq/{s}/GT/{n:05}.png",
        "MoCA/{s}/Pred/{n:05}.png",
    ),
    "pseudo-labels": (
        "MoCA-Video-Test/{s}/Frame/{n:05}.jpg",
        "MoCA-Video-Test/{s}/GT/{n:05}.png",
        "{s}/masks/{n:06}.png",
    ),
    "CAD": (
        "{s}/frames/{s}_{n:03}.png",
        "{s}/groundtruth/{n:03}_gt.png",
        "{s}/{s}_{n:03}.png",
    ),
    "CAD converted": (
        "original_data/{s}/frames/{s}_{n:03}.png",
        "converted_mask/{s}/groundtruth/{n:03}_gt.png",
        "{s}/{n:03}_gt.png",
    ),
    "CAD new_gt": (
        "original_data/{s}/frames/{s}_{n:03}.png",
        "new_gt/{s}/groundtruth/{n:03}_gt.png",
        "{s}/{n}.png",
    ),
    "DAVIS": (
        "JPEGImages/480p/{s}/{n:05}.jpg",
        "Annotations/480p/{s}/{n:05}.png",
        "{s}/{n:05}.png",
    ),
    "own": (
        "Images/{s}/Frame{n}.JPG",
        "MASKS/{s}/frame{n:02}_mask.PNG",
        "{s}/frame{n}.bmp",
    ),
    "masks alone": (None, "{s}/{n}.png", "{s}/{n}.png"),
}


@pytest.mark.parametrize("layout", VIDEO_LAYOUTS)
def test_video_layouts(layout, tmp_path):
    frame, mask, pred = VIDEO_LAYOUTS[layout]
    write(tmp_path, frame, mask, pred)
    for path in list(tmp_path.rglob("*.*g")):  # what macOS adds to an archive
        path.with_name(f"._{path.name}").write_bytes(b"\0")
    if frame:  # an unlabelled frame, which must shift nothing
        extra = tmp_path / "gt" / frame.format(s="sand cat2", n=2)
        save(extra, np.full((24, 32), 2, np.uint8))
    if "original_data" in str(frame):  # the masks that the repack replaces
        save(tmp_path / "gt/original_data/train/groundtruth/003_gt.png", grey(blob(77)))

    result = assert_clean_scores(tmp_path)
    assert (result.protocol.name, set(result.tallies)) == ("video", set(NUMBERS))
    for sequence in find_sequences(tmp_path / "gt") if frame else ():
        found = [read_frame(sequence.image_path(f))[0, 0, 0] for f in sequence.labelled]
        assert tuple(found) == NUMBERS[sequence.name]
        for n, labelled in zip(found, sequence.labelled, strict=True):
            assert (read_mask(sequence.mask_path(labelled)) == blob(int(n))).all()


COD = "COD10K-CAM-1-Aquatic-1-BatFish-{n}"
IMAGE_LAYOUTS = {
    "COD10K": (
        "{s}/Image/" + COD + ".jpg",
        "{s}/GT_Object/" + COD + ".png",
        COD + ".png",
    ),
    "CAMO": (
        "Images/{s}/camourflage_{n:05}.jpg",
        "GT/camourflage_{n:05}.png",
        "camourflage_{n:05}.png",
    ),
    "CHAMELEON": ("Imgs/animal-{n}.jpg", "GT/animal-{n}.png", "animal-{n}.png"),
    "NC4K": ("NC4K/Imgs/{n}.jpg", "NC4K/GT/{n}.png", "{n}.png"),
    "repack": (
        "TestDataset/NC4K/Image/{n}.jpg",
        "TestDataset/NC4K/Mask/{n}.png",
        "NC4K/{n}.png",
    ),
    "masks alone": (None, "{n}.png", "{n}.png"),
}


@pytest.mark.parametrize("layout", IMAGE_LAYOUTS)
def test_image_layouts(layout, tmp_path):
    frame, mask, pred = IMAGE_LAYOUTS[layout]
    test = {"Test": (2, 10, 33)}
    write(tmp_path, frame, mask, pred, test)
    if "{s}" in str(frame):  # a training part, which has no maps
        write(tmp_path, frame, mask, "../unused/{n}.png", {"Train": (1, 4)})
    if layout == "COD10K":
        for folder in ("gt/Test/Image", "gt/Test/GT_Object", "gt/Test/GT_Edge", "pred"):
            save(tmp_path / folder / "COD10K-NonCAM-2-Sky-9.png", grey(blob(0)))
    assert assert_clean_scores(tmp_path, test).protocol.name == "image"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_mask_forms(encoding, tmp_path):
    write(tmp_path, *VIDEO_LAYOUTS["masks alone"], encode=ENCODINGS[encoding])
    assert_clean_scores(tmp_path)


def test_jpeg_masks(tmp_path):
    write(tmp_path, None, "{s}/{n}.jpg", "{s}/{n}.png")
    assert_clean_scores(tmp_path)
