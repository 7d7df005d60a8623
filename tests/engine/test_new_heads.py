"""``--load-from`` with heads that the checkpoint does not have."""

import pytest
import torch

from mmvcod.apis import train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from tests.helpers import small_config

FCN = dict(type="FCNHead", in_channels=24, channels=8, num_classes=2)
FCN["norm_cfg"] = dict(type="BN")


@pytest.fixture
def cfg(clips_root, checkpoint, tmp_path):
    cfg = small_config(clips_root, tmp_path, max_iters=1)
    cfg.load_from = str(checkpoint)
    cfg.optim_wrapper.optimizer.lr = 0
    cfg.custom_hooks = [dict(type="FreezeNormHook")]
    return cfg


@pytest.mark.parametrize("head", ["decode_head", "auxiliary_head"])
def test_a_new_head_starts_afresh_and_the_rest_is_kept(head, cfg, checkpoint, capsys):
    cfg.model[head] = FCN
    before = read_checkpoint(checkpoint)["state_dict"]
    train_model(cfg)
    assert f"{head} starts afresh" in capsys.readouterr().out
    cfg.train_cfg.max_iters, cfg.resume = 2, True
    after = read_checkpoint(train_model(cfg))["state_dict"]
    kept = [key for key in before if not key.startswith(head)]
    assert all(torch.equal(before[key], after[key]) for key in kept)
    assert after[f"{head}.convs.0.bn.num_batches_tracked"] == 2  # not frozen


def test_a_new_classifier_keeps_the_rest_of_its_head(cfg, checkpoint):
    cfg.model.decode_head.update(out_channels=2, loss_decode=dict(type="SoftIoULoss"))
    after = read_checkpoint(train_model(cfg))["state_dict"]
    key = "decode_head.refine.0.conv.weight"
    assert after[key].equal(read_checkpoint(checkpoint)["state_dict"][key])
    assert len(after["decode_head.conv_seg.bias"]) == 2


def test_a_misfit_in_the_encoder_stays_an_error(cfg):
    cfg.model.decode_head = FCN
    cfg.model.backbone.encoder.depths = (1, 1, 2, 1)
    with pytest.raises(InputError, match=r"missing: backbone\.encoder"):
        train_model(cfg)
