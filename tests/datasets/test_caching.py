import numpy as np
import pytest
import torch

from mmvcod.datasets import ClipDataset
from mmvcod.datasets.transforms import loading
from mmvcod.zoo.configs import load_config
from tests.helpers import blob, grey, save, write_sequence

pytestmark = pytest.mark.usefixtures("mmseg_scope")


def first_clip(root, side=48, **options):
    pipeline = load_config("vcod/yuv20k.py").train_pipeline
    pipeline[2].scale = (side, side)
    np.random.seed(3)
    clip = ClipDataset(root, clip_len=3, pipeline=pipeline, **options)[0]
    samples = clip["data_samples"]
    masks = torch.cat([sample.gt_sem_seg.data for sample in samples])
    return clip["inputs"].tolist(), masks.tolist(), [s.metainfo for s in samples]


def test_cached_clips_are_the_same_and_never_stale(tmp_path, monkeypatch):
    root, cache = tmp_path / "data", tmp_path / "cache"
    write_sequence(root / "fox", 3, labelled={0, 1})
    expected = first_clip(root)
    assert first_clip(root, cache_dir=cache) == expected
    with monkeypatch.context() as patch:
        patch.delattr(loading, "load_pixels")
        assert first_clip(root, cache_dir=cache) == expected

    for file in cache.iterdir():  # as a power cut may leave them
        file.write_bytes(file.read_bytes()[:500])
    assert first_clip(root, cache_dir=cache) == expected
    assert first_clip(root, 32, cache_dir=cache) == first_clip(root, 32)
    save(root / "fox/GT/00001.png", grey(blob(9)))
    assert first_clip(root, cache_dir=cache) == first_clip(root) != expected
