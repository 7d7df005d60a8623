import pytest
import torch

from mmvcod.inference.loading import load_model
from mmvcod.models.methods.birefnet import BiRefNetLoss
from tests import golden
from tests.parity import Parity, save_published


class TestBiRefNetWithSwinT(Parity):
    """The same code as with Swin-L, which is too slow here at 1024 pixels."""

    name = "birefnet_swin_t"

    def test_loss(self, detector, at_epoch):
        at_epoch(1, 150)
        super().test_loss(detector)


@pytest.mark.slow
@torch.no_grad()
def test_logits_with_swin_l(tmp_path):
    file = save_published("birefnet", tmp_path)
    model = load_model(weights=file).model
    file.unlink()
    inputs = golden.seeded_inputs(*golden.golden("birefnet", "logits_input"))
    golden.assert_golden(model.encode_decode(inputs, []), "birefnet", "logits")


@pytest.mark.parametrize(
    ("epoch", "weights"),
    [(130, (30, 0.5, 10)), (131, (0, 0.25, 10)), (133, (0, 0.0625, 10))],
)
def test_the_last_epochs_shift_the_loss_to_ssim(epoch, weights, at_epoch):
    logits = golden.seeded_inputs(2, 24, 24)[:, :1]
    labels = golden.seeded_masks(2, 24, 24)[:, 0]
    at_epoch(1, 150)
    expected = BiRefNetLoss(weights)(logits, labels)
    at_epoch(epoch, 150)
    assert BiRefNetLoss()(logits, labels) == pytest.approx(expected)
