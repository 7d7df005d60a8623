import cv2
import numpy as np
import onnxruntime
import pytest
import torch

from mmvcod.apis import VCODInferencer, export_model
from mmvcod.errors import InputError
from mmvcod.inference.loading import load_model
from mmvcod.media.images import read_frame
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
