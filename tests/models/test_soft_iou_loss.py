import numpy as np
import pytest
import torch

from mmvcod.models import SoftIoULoss, ZoomNeXtHead


def literal_loss(probabilities, labels, weights):
    losses = []
    for frame in zip(probabilities, labels, weights, strict=True):
        pixels = [pixel for pixel in zip(*frame, strict=True) if pixel[1] != 255]
        if pixels:
            shared = sum(w * p * y for p, y, w in pixels)
            union = sum(w * (p + y - p * y) for p, y, w in pixels)
            losses.append(1 - (shared + 1) / (union + 1))
    return np.mean(losses)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_matches_a_loop_over_labelled_pixels(seed, weighted, channels):
    torch.manual_seed(seed)
    logits = 3 * torch.randn(4, channels, 5, 6)
    labels = torch.tensor([0, 1, 255])[torch.randint(3, (4, 5, 6))]
    labels[1], labels[2] = 255, 0  # an unlabelled frame, and one with no animal
    weights = torch.rand(4, 5, 6) if weighted else torch.ones(4, 5, 6)
    probabilities = logits.sigmoid()[:, 0] if channels == 1 else logits.softmax(1)[:, 1]
    expected = literal_loss(
        *(tensor.flatten(1).tolist() for tensor in (probabilities, labels, weights))
    )
    loss = SoftIoULoss(loss_weight=2)(logits, labels, weights if weighted else None)
    assert loss.item() == pytest.approx(2 * expected, abs=1e-6)


def test_a_batch_with_no_labels_teaches_nothing():
    logits = torch.randn(2, 1, 4, 4, requires_grad=True)
    loss = SoftIoULoss()(logits, torch.full((2, 4, 4), 255))
    loss.backward()
    assert loss.item() == 0
    assert not logits.grad.any()


def test_in_our_head_it_targets_the_animal():
    loss = ZoomNeXtHead(loss_decode=dict(type="SoftIoULoss")).loss_decode
    labels = torch.zeros(1, 8, 8, dtype=torch.long)
    labels[:, :2, :2] = 1
    right = 40.0 * labels[:, None] - 20
    assert loss(right, labels).item() == pytest.approx(0, abs=1e-6)
    assert loss(-right, labels).item() == pytest.approx(1 - 1 / 65)
