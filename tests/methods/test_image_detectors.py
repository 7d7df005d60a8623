import numpy as np
import pytest
import timm
import torch
from mmengine.dataset import Compose
from mmseg.registry import MODELS
from scipy.stats import norm

from mmvcod.models.methods.sinet.model import SearchAttention
from mmvcod.zoo.configs import load_config
from tests.helpers import blob, randomise
from tests.parity import Parity


class EdgeParity(Parity):
    def targets(self, inputs, masks):
        """Any map that is not the mask shows that the loss reads the right field."""
        return dict(gt_sem_seg=masks.long(), gt_edge_map=masks.flip(3).long())


class TestSINet(Parity):
    name = "sinet"


class TestC2FNet(Parity):
    name = "c2fnet"


class TestC2FNetV2(Parity):
    name = "c2fnet_v2"


class TestDGNet(EdgeParity):
    name = "dgnet"


class TestDGNetS(EdgeParity):
    name = "dgnet_s"


class TestBGNet(EdgeParity):
    name = "bgnet"


class TestFAPNet(EdgeParity):
    name = "fapnet"


def test_sinets_blur_starts_as_the_published_gaussian():
    profile = np.diff(norm.cdf(np.linspace(-4 - 4.5 / 31, 4 + 4.5 / 31, 32)))
    expected = np.sqrt(np.outer(profile, profile))
    kernel = SearchAttention().gaussian_kernel.detach()[0, 0]
    np.testing.assert_allclose(kernel, expected / expected.sum(), 1e-5)


def test_sinets_second_branch_starts_from_imagenet(mmseg_scope, tmp_path):
    small = dict(model_name="resnet10t")
    imagenet = randomise(timm.create_model(**small)).state_dict()
    torch.save(imagenet, tmp_path / "imagenet.pth")
    encoder = dict(small, type="TimmEncoder", pretrained=str(tmp_path / "imagenet.pth"))
    head = MODELS.build(dict(type="SINetHead", encoder=encoder))
    head.init_weights()
    kept = head.encoder.model.state_dict()
    assert set(kept) == {k for k in imagenet if k.startswith(("layer3", "layer4"))}
    assert all(torch.equal(kept[key], imagenet[key]) for key in kept)


@pytest.mark.parametrize(
    ("config", "side"),
    [
        ("bgnet/bgnet_res2net50", 416),
        ("fapnet/fapnet_res2net50", 352),
        ("dgnet/dgnet_efficientnet-b4", 352),
    ],
)
def test_a_recipes_target_stays_on_the_augmented_outline(config, side, mmseg_scope):
    steps = load_config(f"{config}_cod10k-camo.py").train_dataloader.dataset.pipeline
    pipeline = Compose([s for s in steps[2:] if s["type"] != "RandomMaskNoise"])
    for seed in range(8):
        np.random.seed(seed)
        mask = blob(seed, (300, 400)).astype(np.uint8)
        results = dict(img=np.dstack([255 * mask] * 3), img_shape=mask.shape)
        results.update(gt_seg_map=mask, seg_fields=["gt_seg_map"])
        sample = pipeline(results)["data_samples"]
        edge, labels = sample.gt_edge_map.data, sample.gt_sem_seg.data.float()
        assert edge.shape == (1, side, side) and edge.sum() > 100
        nearby = torch.nn.functional.avg_pool2d(labels, 15, 1, 7)[edge == 1]
        assert nearby.min() > 0 and nearby.max() < 1
