"""Both models against values that other code computed from the same weights."""

import pytest
import torch

from mmvcod.apis import VCODInferencer, convert_weights
from mmvcod.inference.loading import build_model, load_model
from mmvcod.zoo.configs import load_config
from tests.golden import (
    assert_golden,
    golden,
    sampled,
    seeded_frames,
    seeded_state,
    seeded_tensor,
)
from tests.zoo.test_convert import save_as_zoomnext, zoomnext_name


@pytest.mark.slow
@pytest.mark.parametrize("num_frames", [1, 5])
def test_converted_zoomnext_gives_the_official_logits(num_frames, tmp_path):
    video = build_model(load_config("zoomnext/b2_moca_mask.py").to_dict()).model
    weights = {}
    for key, tensor in video.state_dict().items():
        if num_frames == 1 and "temporal" in key:
            tensor = tensor[:1, :1]
        weights[key] = seeded_tensor(zoomnext_name(key), tensor.shape)
    save_as_zoomnext(weights, tmp_path / "theirs.pth")
    convert_weights(tmp_path / "theirs.pth", tmp_path / "ours.pth")

    model = load_model(weights=tmp_path / "ours.pth").model
    mean, std = model.data_preprocessor.mean, model.data_preprocessor.std
    with torch.no_grad():
        logits = model((255 * seeded_frames(5, 192, 192) - mean) / std)
    assert_golden(logits, "zoomnext", f"frames_{num_frames}")


def test_the_papers_model_gives_the_first_releases_logits_and_maps(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("mmvcod.inference.predictor.split_at_cuts", lambda x: [x])
    cfg = load_config("vcod/yuv20k_b2.py")
    cfg.test_dataloader.dataset.pipeline[1].scale = (192, 192)
    loaded = build_model(cfg.to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict(), gain=1.15))
    with torch.no_grad():
        assert_golden(loaded.model(seeded_frames(5, 192, 192)), "yuv20k", "logits")

    loaded.save(tmp_path / "model.pth")
    frames = (seeded_frames(7, 90, 120) * 255).byte().permute(0, 2, 3, 1).contiguous()
    detector = VCODInferencer(None, tmp_path / "model.pth", overlap=1, precision="fp32")
    maps = [result.probability for result in detector.stream(frames.numpy())]
    assert sampled(maps) == pytest.approx(golden("yuv20k", "maps"), abs=1)
