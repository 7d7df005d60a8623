"""Models with mmseg's and mmpretrain's parts, from training to prediction."""

import json

import numpy as np
import pytest

from mmvcod.apis import VCODInferencer, test_model, train_model
from mmvcod.media.images import read_frame, read_map
from mmvcod.zoo.config_edits import drop_validation, set_data, set_max_iters
from mmvcod.zoo.configs import load_config, nodes_with
from tests.stretching import assert_stretched

# mmseg's own file, and mmseg's own loaders, on clips.
FAST_SCNN_ON_CLIPS = """
_base_ = [
    "mmseg::_base_/models/fast_scnn.py",
    "mmvcod::_base_/datasets/yuv20k.py",
    "mmvcod::_base_/schedules/stage_one.py",
    "mmvcod::_base_/default_runtime.py",
]
for head in (_base_.model.decode_head, *_base_.model.auxiliary_head):
    head.num_classes = 2
del head
load, masks = dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")
resize, pack = dict(type="Resize", scale=(96, 96)), dict(type="PackSegInputs")
train_dataloader = dict(dataset=dict(pipeline=[load, masks, resize, pack]))
test_dataloader = dict(dataset=dict(pipeline=[load, resize, masks, pack]))
"""


def train_test_and_predict(cfg, clips_root, tmp_path):
    """The logged losses, once ``test`` and ``stream`` are seen to agree."""
    cfg.update(work_dir=str(tmp_path / "run"), log_level="WARNING")
    set_data(cfg, data_root=clips_root)
    drop_validation(cfg)
    set_max_iters(cfg, 1)
    cfg.train_dataloader.update(num_workers=0, batch_size=2)
    cfg.test_dataloader.num_workers = 0
    cfg.test_dataloader.dataset.indices = 1
    cfg.test_cfg.precision = "fp32"
    for resize in nodes_with(cfg._cfg_dict, "scale"):
        resize["scale"] = (96, 96)
    checkpoint = train_model(cfg)
    test_model(cfg, checkpoint, tmp_path / "maps")

    tested = [read_map(file) for file in sorted(tmp_path.glob("maps/*/*.png"))]
    frames = map(read_frame, sorted(clips_root.glob("test/owl*/Imgs/*"))[: len(tested)])
    streamed = VCODInferencer(weights=checkpoint, precision="fp32").stream(frames)
    assert_stretched(tested, [one.probability for one in streamed])
    (log,) = tmp_path.glob("run/*/vis_data/scalars.json")
    return json.loads(log.read_text().splitlines()[0])


def test_fast_scnn_on_images(clips_root, tmp_path):
    cfg = load_config("examples/fast_scnn.py")
    logged = train_test_and_predict(cfg, clips_root, tmp_path)
    # Untrained, its two classes are about equally likely.
    assert logged["loss"] == pytest.approx(np.log(2), abs=0.1)


@pytest.mark.slow
def test_mmsegs_own_fast_scnn_config_on_clips(clips_root, tmp_path):
    (tmp_path / "mine.py").write_text(FAST_SCNN_ON_CLIPS)
    cfg = load_config(tmp_path / "mine.py")
    logged = train_test_and_predict(cfg, clips_root, tmp_path)
    assert logged["loss"] == pytest.approx((1 + 0.4 + 0.4) * np.log(2), abs=0.2)


@pytest.mark.slow
def test_an_auxiliary_head_adds_its_loss(clips_root, tmp_path):
    cfg = load_config("examples/auxiliary_head.py")
    cfg.model.backbone.encoder.update(pretrained=False, depths=(1, 1, 1, 1))
    logged = train_test_and_predict(cfg, clips_root, tmp_path)
    assert logged["aux.loss_ce"] == pytest.approx(0.4 * np.log(2), abs=0.05)


@pytest.mark.slow
def test_an_mmpretrain_backbone(clips_root, tmp_path):
    pytest.importorskip("mmpretrain")
    cfg = load_config("examples/mmpretrain_backbone.py")
    widths = cfg.model.backbone.in_channels
    cfg.model.backbone.encoder.update(
        init_cfg=None, arch=dict(depths=[1] * 4, channels=widths)
    )
    assert train_test_and_predict(cfg, clips_root, tmp_path)["loss"] > 0
