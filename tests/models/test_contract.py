import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from mmvcod.datasets.clips import ClipLayout
from mmvcod.inference.loading import build_model
from mmvcod.models import BinaryHead
from mmvcod.models.segmentors.adapter import SegmentorAdapter, as_clip_model
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_frames, seeded_state


@given(st.integers(1, 5), st.integers(0, 4), st.integers(0, 9))
def test_each_frame_is_the_target_of_one_clip(length, target, count):
    target %= length
    clips = list(ClipLayout(length, target=target).cut(range(count)))
    assert [clip.items for clip in clips] == [
        [min(max(frame + at - target, 0), count - 1) for at in range(length)]
        for frame in range(count)
    ]
    assert all(list(clip.owned) == [target] for clip in clips)


@pytest.mark.parametrize(
    "test_cfg",
    [dict(mode="whole"), dict(mode="slide", crop_size=(96, 96), stride=(32, 32))],
)
@pytest.mark.parametrize("kind", ["ClipSegmentor", "EncoderDecoder"])
def test_the_two_halves_equal_mmsegs_own_inference(kind, test_cfg):
    cfg = load_config("vcod/demo.py")
    cfg.model.update(type="EncoderDecoder", test_cfg=test_cfg)
    stock = build_model(cfg.to_dict()).model
    cfg.model.type = kind
    model = build_model(cfg.to_dict()).model
    for each in (stock, model):
        each.load_state_dict(seeded_state(stock.state_dict()))
    halves, frames = as_clip_model(model), seeded_frames(5, 96, 128)
    native = kind == "ClipSegmentor" and test_cfg["mode"] == "whole"
    assert isinstance(halves, SegmentorAdapter) != native

    with torch.no_grad():
        alone = [halves.encode_frames(frame[None]) for frame in frames]
        features = tuple(torch.cat(level) for level in zip(*alone, strict=True))
        metas = [dict(ori_shape=(96, 128), img_shape=(96, 128)) for _ in frames]
        torch.testing.assert_close(
            halves.decode_clip(features, (96, 128)),
            stock.inference(frames, metas),
            atol=1e-4,
            rtol=1e-4,
        )


@pytest.mark.usefixtures("mmseg_scope")
def test_a_side_output_has_its_own_loss_and_target():
    class TwoOutputs(BinaryHead):
        def forward(self, inputs):
            return inputs[0]

        def outputs(self, inputs):
            return dict(mask=self(inputs), edge=inputs[1])

    bce = dict(type="CrossEntropyLoss", use_sigmoid=True, loss_weight=3.0)
    head = TwoOutputs([1, 1], 1, dict(edge=dict(bce, target="gt_edge_map")))
    logits, targets = torch.randn(2, 1, 1, 6, 6), torch.randint(2, (2, 1, 6, 6))
    sample = SegDataSample(gt_sem_seg=PixelData(data=targets[0]))
    sample.gt_edge_map = PixelData(data=targets[1])
    losses = head.loss(logits, [sample], {})
    expected = [
        F.binary_cross_entropy_with_logits(logit[0], target.float())
        for logit, target in zip(logits, targets, strict=True)
    ]
    torch.testing.assert_close(losses["loss_ce"], expected[0])
    torch.testing.assert_close(losses["loss_edge"], 3 * expected[1])
