import pytest
import torch
from mmengine.logging import MessageHub

from mmvcod.models import UncertaintyLoss


@pytest.mark.parametrize(
    ("step", "weight"), [(0, 0), (25, 0.1464466), (50, 0.5), (100, 1)]
)
def test_value_and_cosine_ramp(step, weight):
    hub = MessageHub.get_instance(f"ramp-{step}")
    hub.update_info_dict({"iter": step, "max_iters": 100})
    logits = torch.tensor([0.5, 0.9, 0.3]).logit().view(1, 1, 1, 3)
    labels = torch.tensor([[[0, 1, 255]]])
    expected = weight * (1 + 0.36) / 2  # the third pixel is ignored
    assert UncertaintyLoss()(logits, labels).item() == pytest.approx(expected, abs=1e-6)
