"""What runs is the model that was trained."""

import pytest

from mmvcod.apis import test_model
from mmvcod.engine.stored_config import as_trained
from mmvcod.errors import InputError
from mmvcod.zoo.config_edits import set_options
from mmvcod.zoo.configs import load_config, shipped_configs
from tests.helpers import small_config


def checkpoint_of(config):
    return dict(meta=dict(mmvcod=dict(config=config)))


def edited(*options):
    cfg = load_config("vcod/yuv20k.py")
    set_options(cfg, list(options))
    cfg.pop("keep_settings", None)  # as if the file said so
    return cfg.to_dict()


def test_a_moca_checkpoint_keeps_its_theta_on_yuv20k():
    moca = checkpoint_of(load_config("vcod/moca_mask.py").to_dict())
    assert as_trained(edited(), moca)["neck"][1]["theta"] == 0.458


@pytest.mark.parametrize(
    "option",
    [
        "model.neck.0.sum_concepts=True",
        "model.neck.0.num_heads=2",
        "model.backbone.scales=[0.75,1.0,1.25]",
        "model.data_preprocessor.bgr_to_rgb=False",
        "model.decode_head.align_corners=True",
        "model.decode_head.act_cfg.type=GELU",
    ],
)
def test_any_setting_of_the_function_comes_from_the_checkpoint(option):
    for given, trained in ((edited(), edited(option)), (edited(option), edited())):
        model = as_trained(given, checkpoint_of(trained))
        assert model != given["model"]
        assert model["backbone"]["encoder"].pop("pretrained")  # still the config's
        assert as_trained(dict(model=model), checkpoint_of(trained)) is None


def test_other_settings_stay_the_configs():
    given = edited(
        "model.type=EncoderDecoder",
        "model.test_cfg.mode=slide",
        "model.neck.1.backend=mmcv",
        "model.neck.0.num_heads=1",  # the default
        "model.backbone.scales=[0.5,1,1.5]",
        "model.backbone.encoder.with_cp=True",
        "model.decode_head.loss_decode.1.type=SoftIoULoss",
    )
    assert as_trained(given, checkpoint_of(edited())) is None


def test_a_checkpoint_cannot_bring_in_code():
    stored = edited("model.decode_head.act_cfg.type=os.getcwd")
    with pytest.raises(InputError, match="not a registered component"):
        as_trained(edited(), checkpoint_of(stored))


def test_scores_follow_the_checkpoint_unless_overruled(
    clips_root, checkpoint, tmp_path
):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_dataloader.dataset.indices = 1
    expected = test_model(cfg, checkpoint)
    cfg.model.data_preprocessor.std = [5.0] * 3
    assert test_model(cfg, checkpoint) == expected
    set_options(cfg, ["model.data_preprocessor.std=[5.0,5.0,5.0]"])
    assert test_model(cfg, checkpoint) != expected

    cfg.model.decode_head.channels = 8
    with pytest.raises(InputError, match="of another shape"):
        test_model(cfg, checkpoint)


@pytest.mark.parametrize("folder", ["vcod", "icod", "checks"])
def test_configs_say_what_runs(folder):
    for path in (shipped_configs() / folder).rglob("*.py"):
        cfg = load_config(path)
        assert cfg.test_pipeline == cfg.test_dataloader.dataset.pipeline, path
        assert cfg.train_pipeline == cfg.train_dataloader.dataset.pipeline, path
        assert cfg.train_cfg.type == "ResumableTrainLoop"
        assert cfg.default_hooks.checkpoint.type == "SafeCheckpointHook"
        assert cfg.test_cfg.precision == "fp32"
