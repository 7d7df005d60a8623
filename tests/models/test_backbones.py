import re

import pytest
import timm
import torch
from safetensors.torch import save_file

from mmvcod.errors import InputError
from mmvcod.models import MultiScaleBackbone, TimmEncoder
from tests.helpers import randomise

pytestmark = pytest.mark.usefixtures("mmseg_scope")


def official_name(key):
    """The name that PVTv2's authors give one of timm's tensors."""
    key = re.sub(r"^patch_embed\.", "patch_embed1.", key)
    for ours, theirs in (
        (r"downsample", "patch_embed"),
        (r"blocks", "block"),
        (r"norm", "norm"),
    ):
        if match := re.match(rf"stages\.(\d)\.{ours}\.(.*)", key):
            key = f"{theirs}{int(match[1]) + 1}.{match[2]}"
    return key.replace("dwconv", "dwconv.dwconv")


@pytest.mark.parametrize("form", ["timm.safetensors", "official.pth"])
def test_weights_from_a_file_give_that_models_features(form, tmp_path):
    source = timm.create_model("pvt_v2_b0").eval()
    weights = source.state_dict()
    if form == "official.pth":
        torch.save({official_name(k): v for k, v in weights.items()}, tmp_path / form)
    else:
        save_file(weights, tmp_path / form)
    config = dict(
        type="TimmEncoder", model_name="pvt_v2_b0", pretrained=str(tmp_path / form)
    )
    backbone = MultiScaleBackbone(config).eval()
    backbone.init_weights()
    x = torch.randn(1, 3, 64, 64)
    torch.testing.assert_close(backbone.encoder(x)[-1], source.forward_features(x))


def test_missing_or_foreign_weights_stop_the_run(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.pth"):
        TimmEncoder("pvt_v2_b0", str(tmp_path / "absent.pth")).init_weights()

    deeper = timm.create_model("pvt_v2_b0", depths=(2, 2, 3, 2))
    torch.save(deeper.state_dict(), tmp_path / "deeper.pth")
    with pytest.raises(
        InputError, match=r"does not fit pvt_v2_b0: stages\.2\.blocks\.2"
    ):
        TimmEncoder("pvt_v2_b0", str(tmp_path / "deeper.pth")).init_weights()

    def offline(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(timm.models._builder, "load_state_dict_from_hf", offline)
    with pytest.raises(InputError, match="from the Hugging Face hub"):
        TimmEncoder("pvt_v2_b0").init_weights()


@pytest.mark.parametrize(
    ("size", "millions"), list(enumerate([3.4, 13.5, 24.8, 44.7, 62.0, 81.4]))
)
def test_b0_to_b5_have_the_published_sizes_less_the_classifier(size, millions):
    with torch.device("meta"):
        encoder = TimmEncoder(f"pvt_v2_b{size}", device="meta")
    count = sum(parameter.numel() for parameter in encoder.parameters())
    assert count / 1e6 == pytest.approx(millions, abs=0.06)


def test_gradient_checkpointing_changes_no_gradient():
    x, gradients = torch.randn(2, 3, 32, 32), []
    for with_cp in (False, True):
        torch.manual_seed(0)
        encoder = randomise(TimmEncoder("pvt_v2_b0", False, with_cp=with_cp), 0.01)
        calls = []
        block = encoder.model.stages[0].blocks[0]
        block.register_forward_pre_hook(lambda *_, calls=calls: calls.append(1))
        sum(level.square().mean() for level in encoder(x)).backward()
        assert len(calls) == 1 + with_cp
        gradients.append([parameter.grad for parameter in encoder.parameters()])
    torch.testing.assert_close(*gradients)


def test_the_largest_view_is_the_input_itself():
    backbone = MultiScaleBackbone(dict(type="TimmEncoder", model_name="pvt_v2_b0"))
    views = []
    backbone.encoder.register_forward_pre_hook(lambda _, args: views.append(args[0]))
    x = torch.randn(2, 3, 96, 192)
    pyramid = backbone(x)
    assert torch.equal(views[0], x)
    assert [view.shape[2:] for view in views[1:]] == [(64, 128), (32, 64)]
    assert [level.shape[1:3] for level in pyramid] == [(64, n) for n in (16, 8, 4, 2)]


def test_any_registered_backbone_can_be_the_encoder():
    encoder = dict(type="ResNet", depth=18)
    with pytest.raises(InputError, match="Give in_channels"):
        MultiScaleBackbone(encoder)
    backbone = MultiScaleBackbone(encoder, [64, 128, 256, 512], 8, scales=[1]).eval()
    x = torch.randn(1, 3, 64, 64)
    expected = backbone.projections[0](backbone.encoder(x)[0])
    torch.testing.assert_close(backbone(x)[0], expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("pretrained", [True, False])
def test_batch_norm_is_frozen_only_in_a_pretrained_encoder(pretrained):
    encoder = TimmEncoder("resnet10t", pretrained=pretrained).train()
    assert encoder.model.bn1.training != pretrained


@pytest.mark.parametrize("joint_norm", [True, False])
def test_training_and_testing_normalise_the_scales_alike(joint_norm):
    """With its running statistics set to one batch's, testing must repeat training."""
    encoder = dict(type="TimmEncoder", model_name="resnet10t")
    norm = dict(type="BN", momentum=None)
    backbone = MultiScaleBackbone(encoder, None, 8, (0.5, 1, 1.5), 2, norm, joint_norm)
    frames = torch.randn(8, 3, 192, 192) * torch.rand(8, 3, 1, 1)
    with torch.no_grad():
        trained, tested = backbone.train()(frames), backbone.eval()(frames)
    error = max((a - b).norm() / a.norm() for a, b in zip(trained, tested, strict=True))
    assert error < 0.05 if joint_norm else error > 0.3
