import pytest
import torch

from mmvcod.apis import test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from mmvcod.media.records import claim_folder
from mmvcod.zoo.config_edits import set_max_iters
from mmvcod.zoo.configs import load_config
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
    key = "backbone.projections.0.bn.num_batches_tracked"
    assert weights[key] == batches  # the three scales are one batch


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


@pytest.mark.parametrize(
    ("length", "steps", "rate"),
    [(dict(max_epochs=2), 2, 0.25), (dict(max_iters=1), 3, 0.5)],
    ids=["the epochs fit into the steps", "an epoch is a pass over the data"],
)
def test_a_run_by_steps_follows_a_schedule_by_epochs(
    length, steps, rate, clips_root, tmp_path
):
    cfg = small_config(clips_root, tmp_path)
    cfg.train_cfg = length
    cfg.train_dataloader.dataset.indices = 4
    cfg.param_scheduler = [dict(type="ExponentialLR", gamma=rate)]
    set_max_iters(cfg, steps)
    (group, *_) = read_checkpoint(train_model(cfg))["optimizer"]["param_groups"]
    assert group["lr"] == pytest.approx(5e-3 * rate)


def test_stock_loops_and_hooks_are_recorded_as_the_ones_that_ran(clips_root, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.train_cfg, cfg.test_cfg = dict(by_epoch=False, max_iters=1), {}
    cfg.default_hooks.checkpoint.type = "CheckpointHook"
    train_model(cfg)
    saved = load_config(tmp_path / "demo.py")
    assert saved.train_cfg == dict(type="ResumableTrainLoop", max_iters=1)
    assert saved.test_cfg == dict(type="ClipTestLoop")
    assert saved.default_hooks.checkpoint.type == "SafeCheckpointHook"


def test_a_folder_has_one_run_at_a_time(clips_root, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.resume = True
    busy = pytest.raises(InputError, match=r"'mmvcod train' .* is writing there")
    with claim_folder(tmp_path, "train"), busy:
        train_model(cfg)


def test_a_loss_that_learns_the_background_is_refused(clips_root, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.model.decode_head.loss_decode.append(dict(type="DiceLoss"))
    with pytest.raises(InputError, match="DiceLoss would learn the background"):
        train_model(cfg)


def test_masks_that_mmsegs_loader_would_ignore_are_refused(clips_root, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    folder = clips_root / "train/ant"
    cfg.train_dataloader.dataset = dict(
        type="BaseSegDataset",
        data_root=str(folder),
        data_prefix=dict(img_path="Imgs", seg_map_path="GT"),
        img_suffix=next((folder / "Imgs").iterdir()).suffix,
        pipeline=[dict(type=name) for name in ("LoadImageFromFile", "LoadAnnotations")],
    )
    with pytest.raises(InputError, match="background alone"):
        train_model(cfg)
