import numpy as np
import pytest
import torch
from mmengine.dataset import pseudo_collate

from mmvcod.datasets import ClipDataset
from mmvcod.errors import InputError
from mmvcod.models import ClipDataPreProcessor
from tests.helpers import blob, grey, save, write_sequence

pytestmark = pytest.mark.usefixtures("mmseg_scope")

LOAD = [dict(type="LoadFrame"), dict(type="LoadMask")]
PACK = [dict(type="PackSegInputs")]


def clips_of(root, **options):
    dataset = ClipDataset(root, pipeline=LOAD + PACK, **options)
    return [dataset[index] for index in range(len(dataset))]


def numbers(clips):
    return [clip["inputs"][:, 0, 0, 0].tolist() for clip in clips]


def test_stride_applies_once_and_leaves_no_frame_out(tmp_path):
    write_sequence(tmp_path / "fox", 8)
    clips = clips_of(tmp_path, clip_len=3, stride=2)
    assert numbers(clips) == [[0, 2, 4], [2, 4, 6], [1, 3, 5], [3, 5, 7]]
    scored = [s.frame for clip in clips for s in clip["data_samples"] if s.scored]
    assert sorted(scored) == [f"{index:05d}" for index in range(8)]


def test_masks_are_0_and_1_and_unlabelled_frames_are_ignored(tmp_path):
    write_sequence(tmp_path / "fox", 9, labelled={1, 7})
    clips = clips_of(tmp_path, clip_len=3)
    assert numbers(clips) == [[0, 1, 2], [6, 7, 8]]
    before, labelled, _ = (s.gt_sem_seg.data[0] for s in clips[1]["data_samples"])
    assert (before == 255).all()
    np.testing.assert_array_equal(labelled, blob(7))
    only_labelled = clips_of(tmp_path, clip_len=3, unlabelled_context=False)
    assert numbers(only_labelled) == [[1, 7, 7]]


def test_images_and_frozen_clips_hold_one_frame(tmp_path):
    write_sequence(tmp_path, 3)
    images = clips_of(tmp_path, clip_len=1)
    assert [image["inputs"][0, 0, 0] for image in images] == [0, 1, 2]
    assert numbers(clips_of(tmp_path, clip_len=2, frozen=True)) == [
        [0, 0],
        [1, 1],
        [2, 2],
    ]


def test_a_frame_takes_the_size_of_its_mask(tmp_path):
    write_sequence(tmp_path / "fox", 1)
    save(tmp_path / "fox/GT/00000.png", grey(blob(0, (30, 50))))
    (clip,) = clips_of(tmp_path, clip_len=1)
    assert clip["inputs"].shape[1:] == clip["data_samples"].ori_shape == (30, 50)


def test_a_mask_with_no_frame_is_named(tmp_path):
    write_sequence(tmp_path / "fox", 3)
    (tmp_path / "fox/Imgs/00001.png").unlink()
    with pytest.raises(InputError, match=r"fox/GT/00001\.png"):
        clips_of(tmp_path)


def test_augmentation_is_one_for_a_clip_and_new_for_the_next(tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    for index in range(4):  # one picture, but masks that pull RandomCrop apart
        save(tmp_path / f"fox/Imgs/{index}.png", picture)
        save(tmp_path / f"fox/GT/{index}.png", grey(blob(index)))
    augment = [
        dict(type="RandomResize", scale=(48, 48), ratio_range=(1, 2)),
        dict(type="RandomCrop", crop_size=(16, 16), cat_max_ratio=0.6),
        dict(type="RandomFlip", prob=0.5),
        dict(type="RandomRotate", prob=0.5, degree=30),
        dict(type="PhotoMetricDistortion"),
    ]
    dataset = ClipDataset(tmp_path, clip_len=4, pipeline=LOAD + augment + PACK)
    np.random.seed(0)
    draws = [dataset[0]["inputs"] for _ in range(12)]
    assert all((clip == clip[0]).all() for clip in draws)
    assert len({clip.numpy().tobytes() for clip in draws}) == 12


def test_two_clips_fold_into_the_batch_clip_by_clip(tmp_path):
    write_sequence(tmp_path / "fox", 6)
    batch = pseudo_collate(clips_of(tmp_path, clip_len=3))
    data = ClipDataPreProcessor(mean=[1] * 3, std=[2] * 3)(batch, training=True)
    assert data["inputs"][:, 0, 0, 0].tolist() == [(i - 1) / 2 for i in range(6)]
    for index, sample in enumerate(data["data_samples"]):
        assert torch.equal(sample.gt_sem_seg.data[0], torch.tensor(blob(index)).long())
