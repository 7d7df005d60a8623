import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import nn

from mmvcod.apis import VCODInferencer, export_model
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model, load_model
from mmvcod.media.images import read_frame
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_frames, seeded_state
from tests.helpers import randomise


def test_onnx_runtime_matches_pytorch(checkpoint, clips_root, tmp_path):
    torch.manual_seed(0)
    loaded = load_model(weights=checkpoint)
    randomise(loaded.model, 0.03)  # so that offsets and attention are not near zero
    loaded.save(tmp_path / "a.pth")
    export_model(tmp_path / "a.pth", tmp_path / "a.onnx")

    files = sorted((clips_root / "test/yak/Imgs").iterdir())[:5]
    frames = np.stack([cv2.resize(read_frame(file), (96, 96)) for file in files])
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    (actual,) = session.run(None, {"clip": frames.transpose(0, 3, 1, 2).astype("f4")})

    bgr = torch.from_numpy(frames).permute(0, 3, 1, 2).flip(1)
    with torch.no_grad():
        samples = loaded.model.test_step(dict(inputs=list(bgr)))
    expected = torch.stack([sample.seg_logits.data for sample in samples])
    assert expected.std() > 0.01
    np.testing.assert_allclose(actual, expected, atol=1e-3)
    assert {node.domain for node in onnx.load(tmp_path / "a.onnx").graph.node} == {""}
    assert b"site-packages" not in (tmp_path / "a.onnx").read_bytes()


def test_a_slim_checkpoint_predicts_alike_and_tells_nothing_else(
    checkpoint, clips_root, tmp_path
):
    export_model(checkpoint, tmp_path / "slim.pth")
    slim = (tmp_path / "slim.pth").read_bytes()
    assert len(slim) < checkpoint.stat().st_size / 2
    assert clips_root.name.encode() not in slim and b"trained_on" not in slim
    first, second = (
        [
            r.probability
            for r in VCODInferencer(weights=w).stream(clips_root / "test/yak")
        ]
        for w in (checkpoint, tmp_path / "slim.pth")
    )
    np.testing.assert_array_equal(first, second)
    with pytest.raises(InputError, match="is the input"):
        export_model(checkpoint, checkpoint)


@MODELS.register_module(force=True)
class OtherWhenTraced(nn.Module):
    def forward(self, x):
        return (x * (-1 if torch.compiler.is_exporting() else 1),)


def tiny_checkpoint(path, backbone=None, align_corners=False, **changes):
    """One strided convolution and mmseg's head, in mmseg's own segmentor."""
    cfg = load_config("vcod/demo.py")
    cfg.model.update(type="EncoderDecoder", neck=None)
    cfg.model.backbone = backbone or dict(
        type="TimmEncoder", model_name="resnet10t", out_indices=(1,)
    )
    cfg.model.decode_head = dict(
        type="FCNHead",
        in_channels=3 if backbone else 64,
        channels=8,
        num_classes=2,
        align_corners=align_corners,
    )
    cfg.merge_from_dict({f"model.{key}": value for key, value in changes.items()})
    loaded = build_model(cfg.to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict(), gain=2))
    loaded.save(path)
    return loaded.model


@pytest.mark.parametrize(
    "options",
    [
        dict(align_corners=True),
        dict(test_cfg=dict(mode="slide", crop_size=(96, 64), stride=(32, 32))),
        dict(data_preprocessor=dict(test_cfg=dict(size_divisor=64))),
    ],
    ids=["align_corners", "slide", "padding"],
)
def test_onnx_resizes_slides_and_pads_as_the_model_does(options, tmp_path):
    model = tiny_checkpoint(tmp_path / "a.pth", **options)
    export_model(tmp_path / "a.pth", tmp_path / "a.onnx")
    clip = 255 * seeded_frames(1, 96, 96)
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    (actual,) = session.run(None, {"clip": clip.numpy()})

    padded = (128, 128) if "data_preprocessor" in options else (96, 96)
    shapes = dict(ori_shape=(96, 96), img_shape=(96, 96), pad_shape=padded)
    data = dict(
        inputs=list(clip.flip(1)), data_samples=[SegDataSample(metainfo=shapes)]
    )
    with torch.no_grad():
        expected = model.test_step(data)[0].seg_logits.data.softmax(0)[1]
    assert expected.std() > 0.05
    np.testing.assert_allclose(actual[0, 0], expected, atol=1e-3)


def test_an_export_that_computes_something_else_is_not_written(tmp_path):
    tiny_checkpoint(tmp_path / "a.pth", dict(type="OtherWhenTraced"))
    with pytest.raises(InputError, match="probabilities differ"):
        export_model(tmp_path / "a.pth", tmp_path / "a.onnx")
    assert [file.name for file in tmp_path.iterdir()] == ["a.pth"]
