import pytest
import torch

from mmvcod.apis import test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from tests.helpers import small_config


def test_resume_goes_on_from_the_run_and_not_from_stage_one(
    clips_root, checkpoint, tmp_path
):
    def config(max_iters, **options):
        cfg = small_config(clips_root, tmp_path, max_iters)
        cfg.update(load_from=str(checkpoint), **options)
        return cfg

    train_model(config(2, resume=True))  # nothing to resume yet
    with pytest.raises(InputError, match="earlier run"):
        train_model(config(2))
    resumed = read_checkpoint(train_model(config(3, resume=True)))
    assert resumed["meta"]["iter"] == 3
    assert resumed["optimizer"]["state"][0]["step"] == 3

    key = "decode_head.refine.0.bn.running_mean"  # frozen throughout stage two
    stage_one = read_checkpoint(checkpoint)["state_dict"]
    assert torch.equal(resumed["state_dict"][key], stage_one[key])
    key = "decode_head.refine.0.bn.weight"
    assert not torch.equal(resumed["state_dict"][key], stage_one[key])


@pytest.mark.parametrize(("settle", "batches"), [(0, 4), (0.25, 3), (0.5, 2)])
def test_a_run_from_scratch_ends_on_fixed_statistics(
    clips_root, tmp_path, settle, batches
):
    cfg = small_config(clips_root, tmp_path, max_iters=4)
    cfg.custom_hooks = [dict(type="FreezeNormHook", settle=settle)]
    weights = read_checkpoint(train_model(cfg))["state_dict"]
    assert weights["decode_head.refine.0.bn.num_batches_tracked"] == batches
    zoom_levels = 3  # share this norm
    key = "backbone.projections.0.bn.num_batches_tracked"
    assert weights[key] == zoom_levels * batches


def test_bf16_training_follows_fp32(clips_root, tmp_path):
    from mmengine.logging import MessageHub

    losses = []
    for wrapper in ("OptimWrapper", "AutocastOptimWrapper"):
        cfg = small_config(clips_root, tmp_path / wrapper, max_iters=1)
        cfg.optim_wrapper.type = wrapper
        cfg.train_dataloader.batch_size = 1
        train_model(cfg)
        losses.append(
            MessageHub.get_current_instance().get_scalar("train/loss").current()
        )
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


def test_clips_of_another_length_than_the_models_are_refused(clips_root, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.train_dataloader.dataset.clip_len = 10  # would fold into 5s unnoticed
    with pytest.raises(InputError, match=r"clip_len=10.*num_frames=5"):
        train_model(cfg)


def test_sequences_seen_in_training_are_named(clips_root, checkpoint, tmp_path, capsys):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_dataloader.dataset.split = "all"
    test_model(cfg, checkpoint)
    assert "too high: ant, bee, cod, eel\n" in capsys.readouterr().out
