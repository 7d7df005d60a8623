import numpy as np
import pytest
import torch
from mmseg.registry import PARAM_SCHEDULERS

from mmvcod.apis import train_model
from mmvcod.engine import AdaXW
from mmvcod.engine.multi_scale_loop import rescaled
from mmvcod.models import ClipSegmentor
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_masks
from tests.helpers import small_config
from tests.parity import samples_with


def test_adaxw_follows_the_papers_algorithm():
    rng = np.random.default_rng(0)
    expected, mean, squares = rng.normal(size=4), 0, 0
    value = torch.tensor(expected, requires_grad=True)
    optimizer = AdaXW([value], lr=0.1, betas=(0.9, 0.01), eps=1e-3)
    for step in range(1, 30):
        gradient = rng.normal(size=4) * [1, 1e-2, 1e-4, 0]
        value.grad = torch.tensor(gradient)
        optimizer.step()
        mean = 0.9 * mean + 0.1 * gradient
        squares = 1.01 * squares + 0.01 * gradient**2
        update = mean * (1.01**step - 1) ** 0.5 / (squares**0.5 + 1e-3)
        expected = expected - 0.1 * (0.05 * expected + update)
    np.testing.assert_allclose(value.detach(), expected, 1e-10)


def test_each_batch_makes_a_step_at_each_scale(clips_root, tmp_path, monkeypatch):
    seen, loss = [], ClipSegmentor.loss

    def recorded(model, inputs, samples):
        bias = model.decode_head.conv_seg.bias.item()
        seen.append((inputs.shape[-1], samples[0].gt_sem_seg.shape[-1], bias))
        return loss(model, inputs, samples)

    monkeypatch.setattr(ClipSegmentor, "loss", recorded)
    cfg = small_config(clips_root, tmp_path, max_iters=1)
    cfg.train_cfg.type, cfg.param_scheduler = "MultiScaleTrainLoop", None
    cfg.train_dataloader.batch_size = 1
    resize = dict(type="AlignedResize", scale=(128, 128))
    cfg.train_dataloader.dataset.pipeline.insert(-1, resize)
    train_model(cfg)
    frames, masks, biases = zip(*seen, strict=True)
    assert frames == masks == (96, 128, 160) and len(set(biases)) == 3


def test_every_target_is_rescaled_and_keeps_its_labels():
    masks = seeded_masks(1, 352, 352).byte()
    (sample,) = samples_with(gt_sem_seg=masks, gt_edge_map=255 * masks)
    small = rescaled(sample, 0.75)
    assert (small.gt_sem_seg.shape, sample.gt_sem_seg.shape) == ((256, 256), (352, 352))
    assert (small.gt_sem_seg.data != seeded_masks(1, 256, 256)[0]).float().mean() < 2e-3
    assert torch.equal(small.gt_edge_map.data, 255 * small.gt_sem_seg.data)


# The factor on the rate, in an epoch that is counted from 1.
@pytest.mark.parametrize(
    ("config", "factor"),
    [
        ("sinet/sinet_resnet50", lambda epoch: 0.1 ** max(epoch - 29, 0)),
        ("fapnet/fapnet_res2net50", lambda epoch: 0.1 ** max(epoch - 29, 0)),
        ("c2fnet/c2fnet_res2net50", lambda epoch: (1 - (epoch - 1) / 40) ** 0.9),
        ("c2fnet_v2/c2fnet-v2_res2net50", lambda epoch: 0.1 ** (epoch // 40)),
        ("bgnet/bgnet_res2net50", lambda epoch: (1 - (epoch - 1) / 25) ** 0.9),
        (
            "dgnet/dgnet_efficientnet-b4",
            lambda epoch: 0.55 + 0.45 * np.cos(np.pi * (epoch - 1) / 20),
        ),
    ],
)
def test_the_rate_is_the_authors(config, factor):
    cfg = load_config(f"{config}_cod10k-camo.py")
    rate = cfg.optim_wrapper.optimizer.lr
    optimizer = torch.optim.SGD([torch.zeros(1)], rate)
    schedule = PARAM_SCHEDULERS.build(dict(*cfg.param_scheduler, optimizer=optimizer))
    for epoch in range(1, cfg.train_cfg.max_epochs + 1):
        assert optimizer.param_groups[0]["lr"] / factor(epoch) == pytest.approx(1e-4)
        optimizer.step()
        schedule.step()
