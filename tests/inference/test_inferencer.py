import gc
import weakref

import numpy as np
import pytest
import torch
from PIL import Image

from mmvcod.apis import FrameResult, VCODInferencer, test_model
from mmvcod.errors import InputError
from mmvcod.media.images import read_frame
from tests import videos
from tests.helpers import small_config


@pytest.mark.parametrize("overlap", [0, 3])
def test_streams_give_the_test_tools_maps(overlap, clips_root, checkpoint, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_dataloader.dataset.overlap = overlap
    cfg.test_cfg.precision = "fp32"
    test_model(cfg, checkpoint, out_dir=tmp_path / "maps")
    inferencer = VCODInferencer(weights=checkpoint, overlap=overlap, precision="fp32")
    encoded = []
    inferencer.model.backbone.register_forward_hook(
        lambda _, inputs, out: encoded.append(len(inputs[0]))
    )
    for sequence in (clips_root / "test").iterdir():  # one is shorter than a clip
        files = sorted((sequence / "Imgs").iterdir())
        results = inferencer.stream(map(read_frame, files))
        for file, result in zip(files, results, strict=True):
            with Image.open(tmp_path / "maps" / sequence.name / file.name) as stretched:
                low, high = map(float, stretched.info["probability_range"].split())
                expected = 255 * low + np.asarray(stretched) * (high - low)
            np.testing.assert_allclose(result.probability, expected, atol=1.6)
    assert sum(encoded) == 22  # once a frame, whatever the overlap


def test_a_stream_holds_no_more_than_a_clip(mirror):
    alive, taken = weakref.WeakValueDictionary(), []
    hook = mirror.model.backbone.register_forward_hook(
        lambda _, inputs, out: alive.update({len(taken): out[0]})
    )
    frames = (taken.append(n) or videos.numbered(n) for n in range(60))
    gc.disable()
    try:
        for number, result in enumerate(mirror.stream(frames)):
            assert videos.number_in(result.probability) == number
            assert len(taken) <= number + 6
            assert len(alive) <= 11
    finally:
        gc.enable()
        hook.remove()


def test_an_empty_scene_stays_empty(mirror):
    dusk = np.random.default_rng(0).integers(60, size=(33, 47, 3), dtype=np.uint8)
    (result,) = mirror.stream([dusk])
    assert result.probability.shape == (33, 47)
    assert (result.present, result.area, result.boxes) == (False, 0, [])
    assert result.confidence < 0.1


def test_area_boxes_and_confidence():
    probability = np.zeros((9, 12), np.uint8)
    probability[1, 2], probability[4:7, 5:9], probability[8, 0] = 204, 128, 127
    result = FrameResult(probability)
    assert (result.area, result.confidence) == (13, 0.8)
    assert result.boxes == [[5, 4, 9, 7], [2, 1, 3, 2]]
    assert FrameResult(probability, threshold=0.7).boxes == [[2, 1, 3, 2]]


def test_frames_of_another_type_are_refused(mirror):
    with pytest.raises(InputError, match="RGB uint8"):
        list(mirror.stream([np.zeros((8, 8, 3))]))


@pytest.mark.parametrize("component", ["os.mkdir", "pathlib.Path.touch"])
def test_a_checkpoints_config_names_only_components(component, checkpoint, tmp_path):
    content = torch.load(checkpoint)
    model = content["meta"]["mmvcod"]["config"]["model"]
    model["neck"][0] = dict(type=component, path=str(tmp_path / "made"))
    torch.save(content, tmp_path / "odd.pth")
    with pytest.raises(InputError, match="not a registered component"):
        VCODInferencer(weights=tmp_path / "odd.pth")
    assert not (tmp_path / "made").exists()
