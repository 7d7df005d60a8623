import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.datasets import ClipDataset
from mmvcod.datasets.transforms.resize import ResizeViews
from mmvcod.models.layers.views import view_of
from mmvcod.zoo.configs import load_config
from tests.helpers import blob, grey, save


@pytest.mark.usefixtures("mmseg_scope")
@pytest.mark.parametrize("seed", range(3))
def test_training_masks_lie_on_their_objects(seed, tmp_path):
    animal = grey(blob(seed, (720, 1280)))
    save(tmp_path / "Imgs/0.png", animal)
    save(tmp_path / "GT/0.png", animal)
    steps = load_config("vcod/yuv20k.py").train_pipeline
    clip = ClipDataset(tmp_path, clip_len=1, pipeline=[*steps[:3], steps[-1]])[0]
    in_frame = np.argwhere(clip["inputs"][0].numpy() > 127).mean(0)
    in_mask = np.argwhere(clip["data_samples"].gt_sem_seg.data[0].numpy()).mean(0)
    np.testing.assert_allclose(in_mask, in_frame, atol=0.05)


@given(st.integers(8, 70), st.integers(8, 70), st.floats(0.2, 1), st.floats(0.2, 1))
def test_each_view_comes_out_as_resized_from_the_source(width, height, wide, tall):
    source = np.random.default_rng(0).integers(0, 256, (90, 110, 3), np.uint8)
    step = ResizeViews((width, height), views=[1, (wide, tall)])
    stacked = torch.tensor(step(dict(img=source))["img"]).permute(2, 0, 1)[None].float()
    sizes = [(height, width), (round(tall * height), round(wide * width))]
    for index, size in enumerate(sizes):
        view = view_of(stacked, index, size)[0].permute(1, 2, 0)
        np.testing.assert_array_equal(view, cv2.resize(source, size[::-1]))
