"""mmseg's own tools, on an image config and on a video config."""

import runpy
import sys
from argparse import Namespace
from pathlib import Path

import mmseg
import numpy as np
import pytest
import torch
from mmengine.analysis import get_model_complexity_info
from mmseg.apis import MMSegInferencer, inference_model, init_model

from mmvcod.apis import VCODInferencer
from mmvcod.apis.configs import load_config, shipped_configs
from mmvcod.inference.loading import build_model
from mmvcod.media.images import read_frame
from tests.golden import seeded_state

TOOLS = Path(mmseg.__file__).parent / ".mim/tools/analysis_tools"
IMAGE_MODEL = """
model = dict(neck=_base_.model.neck[:1])
train_dataloader = dict(dataset=dict(clip_len=1, overlap=0))
"""


@pytest.fixture(scope="module", params=["image", "video"])
def config(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / f"{request.param}.py"
    changes = IMAGE_MODEL if request.param == "image" else ""
    path.write_text(f"_base_ = 'mmvcod::vcod/demo.py'\n{changes}")
    return str(path)


@pytest.fixture(scope="module")
def weights(config):
    loaded = build_model(load_config(config).to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict()))
    path = Path(config).with_suffix(".pth")
    loaded.save(path)
    return str(path)


@pytest.fixture(scope="module")
def files(clips_root):
    return [str(file) for file in sorted(clips_root.glob("test/owl*/Imgs/*"))]


def our_maps(weights, files):
    stream = VCODInferencer(weights=weights, precision="fp32").stream
    return np.stack([one.probability for one in stream(map(read_frame, files))])


def as_maps(samples):
    return np.stack([one.seg_logits.data[0].numpy() * 255 for one in samples])


def test_init_model_reads_a_shipped_config():
    assert init_model("mmvcod::vcod/demo.py", device="cpu").clip.length == 5


def test_inference_model_gives_our_maps(config, weights, files):
    model = init_model(config, weights, "cpu")
    assert len(files) == 7  # so a video model needs two clips
    expected = our_maps(weights, files)
    assert expected.std() > 1
    np.testing.assert_allclose(as_maps(inference_model(model, files)), expected, 0, 1)
    for image in files[0], read_frame(files[0])[..., ::-1].copy():
        result = inference_model(model, image)
        assert "gt_sem_seg" not in result
        np.testing.assert_allclose(
            as_maps([result]), our_maps(weights, files[:1]), 0, 1
        )


def test_mmseg_inferencer_gives_our_maps(config, weights, files, tmp_path):
    inferencer = MMSegInferencer(config, weights, device="cpu")
    samples = inferencer(files, True, batch_size=7, out_dir=str(tmp_path))
    np.testing.assert_allclose(as_maps(samples), our_maps(weights, files), 0, 1)
    assert len(list(tmp_path.glob("vis/*"))) == 7


@pytest.mark.slow
def test_flops_are_counted(config):
    model = init_model(config, device="cpu")
    clip = torch.zeros(model.clip.length, 3, 96, 96)
    counted = get_model_complexity_info(model, inputs=clip, show_arch=False)
    assert counted["params"] == sum(each.numel() for each in model.parameters())
    tool = TOOLS / "get_flops.py"
    if "input_shape=None" not in tool.read_text():
        pytest.skip("mmseg 1.2.2's get_flops fails on any config with MMEngine 0.10")
    options = Namespace(config=config, shape=[96], cfg_options=None)
    result = runpy.run_path(str(tool))["inference"](options, None)
    assert result["flops"] == counted["flops_str"]


@pytest.mark.skipif(
    mmseg.__version__ == "1.2.2", reason="its script hands OpenCV a layout it refuses"
)
def test_browse_dataset_draws_every_frame(config, clips_root, tmp_path, monkeypatch):
    dataset = dict(data_root=clips_root, indices=3)
    if "video" in Path(config).stem:
        dataset.update(clip_len=1, overlap=0)
    options = [f"train_dataloader.dataset.{k}={v}" for k, v in dataset.items()]
    arguments = "--output-dir", tmp_path, "--not-show", "--cfg-options", *options
    monkeypatch.setattr(sys, "argv", ["browse", config, *map(str, arguments)])
    runpy.run_path(str(TOOLS / "browse_dataset.py"), run_name="__main__")
    assert [read_frame(f).shape for f in tmp_path.iterdir()] == [(96, 96, 3)] * 3


def test_every_config_tells_mmsegs_tools_its_test_pipeline():
    wrong = []
    for path in shipped_configs().rglob("*.py"):
        if not {"_base_", "sr"} & set(path.relative_to(shipped_configs()).parts):
            cfg = load_config(path)
            steps = cfg.test_dataloader.dataset.get("pipeline", cfg.test_pipeline)
            if cfg.test_pipeline != steps or steps[0].type != "LoadImageFromFile":
                wrong.append(path.name)
    assert wrong == []
