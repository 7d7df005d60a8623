import pytest
import torch

from tests import golden
from tests.parity import Parity, samples_with


class TestImageModel(Parity):
    name = "slt_net_image"
    test_loss = None  # the authors publish no training code for it


class TestShortTerm(Parity):
    name = "slt_net"


class TestLongTerm(Parity):
    """The logits and the loss are those of the second network, on given maps."""

    name = "slt_net_long"
    also = ("slt_net",)

    @pytest.fixture(scope="class")
    @classmethod
    def levels(cls, detector):
        frames = golden.seeded_inputs(2, 256, 448)
        with torch.no_grad():
            with_maps = torch.cat([frames, frames[:, :1].flip(3)], 1)
            return detector.loaded.model.refine(with_maps)

    @torch.no_grad()
    def test_logits(self, detector, levels):
        head = detector.loaded.model.decode_head
        logits = head.predict(levels, [dict(img_shape=(256, 448))], {})
        golden.assert_golden(logits, self.name, "logits")

    @torch.no_grad()
    def test_loss(self, detector, levels):
        samples = samples_with(gt_sem_seg=golden.seeded_masks(2, 256, 448).long())
        loss = sum(detector.loaded.model.decode_head.loss(levels, samples, {}).values())
        assert float(loss) == pytest.approx(golden.golden(self.name, "loss"), rel=1e-4)
