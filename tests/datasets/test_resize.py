import numpy as np
import pytest

from mmvcod.datasets import ClipDataset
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
