import numpy as np
import pytest

from mmvcod.apis import VCODInferencer
from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.inference.loading import build_model
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_state


@pytest.mark.parametrize(("stride", "count"), [(2, 13), (3, 2)])
def test_predict_keeps_the_datasets_stride(stride, count, tmp_path, monkeypatch):
    monkeypatch.setattr("mmvcod.inference.predictor.split_at_cuts", lambda x: [x])
    frames = [frame for frame, _ in camouflage_frames(np.random.default_rng(0), count)]

    def detector(stride):
        cfg = load_config("vcod/demo.py")
        cfg.test_dataloader.dataset.stride = stride
        loaded = build_model(cfg.to_dict())
        loaded.model.load_state_dict(seeded_state(loaded.model.state_dict(), 1.15))
        loaded.save(tmp_path / "model.pth")
        inferencer = VCODInferencer(weights=tmp_path / "model.pth")
        return lambda frames: [each.probability for each in inferencer.stream(frames)]

    found, plain = detector(stride)(frames), detector(1)
    assert len(found) == count and not np.array_equal(found, plain(frames))
    for phase in range(min(stride, count)):
        assert np.array_equal(found[phase::stride], plain(frames[phase::stride]))
