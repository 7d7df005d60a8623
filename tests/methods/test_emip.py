import torch

from mmvcod.zoo.configs import load_config
from tests import golden
from tests.parity import Parity


class TestShortTerm(Parity):
    name = "emip"


class TestLongTerm(Parity):
    """At 64 x 64, where 15 frames are affordable. One kernel is sized for that."""

    name = "emip_long"

    @staticmethod
    def config():
        cfg = load_config("emip/emip-long_pvtv2-b5_moca-mask.py")
        cfg.model.backbone.model.size = (64, 64)
        cfg.test_dataloader.dataset.pipeline[1].scale = (64, 64)
        return cfg

    def test_the_memory_fills_from_a_videos_first_frame(self, detector):
        model = detector.loaded.model
        (clip,) = model.clip.cut(range(4))
        with torch.no_grad():
            features = model.encode_frames(golden.seeded_inputs(15, 64, 64)[:4])
            logits = model.decode_clip([x[clip.items] for x in features], (64, 64))
        golden.assert_golden(logits[:4], self.name, "start")
