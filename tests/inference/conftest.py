import pytest
from mmengine.model import BaseModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS

from mmvcod.apis import VCODInferencer
from mmvcod.zoo.configs import load_config


@MODELS.register_module(force=True)
class Pixels(BaseModule):
    def forward(self, x):
        return (x,)


@MODELS.register_module(force=True)
class Brightness(BaseDecodeHead):
    """Calls bright pixels animals, so that a mask shows which frame it came from."""

    def __init__(self, num_frames):
        super().__init__(3, 3, num_classes=2, out_channels=1, threshold=0.5)
        self.num_frames = num_frames
        self.conv_seg.weight.data.fill_(1)
        self.conv_seg.bias.data.zero_()

    def forward(self, inputs):
        return self.conv_seg(inputs[0])


@pytest.fixture(scope="session")
def mirror():
    """An inferencer whose masks are its frames' bright parts."""
    cfg = load_config("vcod/demo.py")
    cfg.model.update(neck=None)
    cfg.model.backbone = dict(type="Pixels")
    cfg.model.decode_head = dict(type="Brightness", num_frames=5)
    with pytest.warns(UserWarning, match="untrained"):
        return VCODInferencer(cfg)


@pytest.fixture
def streams(mirror, monkeypatch):
    """The number of frames in each stream that the mirror is given."""
    lengths, stream = [], mirror.stream

    def counting(frames, stills=False):
        lengths.append(0)
        for result in stream(frames, stills):
            lengths[-1] += 1
            yield result

    monkeypatch.setattr(mirror, "stream", counting)
    return lengths
