import pytest
import torch
from mmengine.dataset import pseudo_collate
from mmseg.registry import DATASETS, MODELS

from mmvcod.engine.checkpoints import load_weights
from mmvcod.zoo.configs import load_config, nodes_with, shipped_configs
from tests.helpers import randomise

pytestmark = pytest.mark.usefixtures("mmseg_scope")

CONFIGS = sorted(
    str(path.relative_to(shipped_configs()))
    for folder in ("vcod", "icod", "checks", "examples")
    for path in (shipped_configs() / folder).rglob("*.py")
)
SHALLOW_PVT = dict(model_name="pvt_v2_b0", depths=(1, 1, 1, 1))


def build(name):
    cfg = load_config(name)
    for node in nodes_with(cfg.model, "model_name"):
        node.update(SHALLOW_PVT if "pvt_v2" in node["model_name"] else {})
        node["pretrained"] = False
    cfg.model.backbone.pop("init_cfg", None)
    model = MODELS.build(cfg.model)
    return cfg, model


@pytest.mark.parametrize("name", CONFIGS)
def test_every_config_trains_every_parameter(name, clips_root):
    from mmengine.optim import build_optim_wrapper

    if "mmpretrain" in name:
        pytest.importorskip("mmpretrain")
    cfg, model = build(name)
    dataset = cfg.train_dataloader.dataset
    dataset.data_root = str(clips_root)
    for resize in nodes_with(dataset, "scale"):
        resize["scale"] = (96, 96)
    clips = DATASETS.build(dataset)
    batch = pseudo_collate([clips[0]] if clips.clip_len > 1 else [clips[0], clips[9]])

    reached = set()
    for key, parameter in model.named_parameters():
        parameter.register_hook(
            lambda grad, key=key: reached.add(key) if grad.any() else None
        )
    optimizer = build_optim_wrapper(model, cfg.optim_wrapper)
    # Zero-initialised layers hold back the gradient of those before them for a step.
    losses = [model.train_step(batch, optimizer)["loss"] for _ in range(2)]
    assert torch.stack(losses).isfinite().all()
    assert losses[0] != losses[1]
    assert {key for key, _ in model.named_parameters()} - reached == set()


def test_clips_in_a_batch_never_affect_each_other():
    _, model = build("vcod/demo.py")
    randomise(model, 0.05).eval()
    first, second = torch.randn(2, 5, 3, 96, 96)
    with torch.no_grad():
        together = model(torch.cat([first, second]))
        torch.testing.assert_close(together, torch.cat([model(first), model(second)]))
        first[1] = 0  # within a clip, frames do reach each other
        assert not torch.allclose(model(first)[0], together[0], atol=1e-5)


@pytest.mark.parametrize(
    ("stage_one", "stage_two"),
    [
        ("icod/cod10k.py", "vcod/yuv20k.py"),
        ("icod/cod10k_baseline.py", "vcod/moca_mask.py"),
    ],
)
def test_stage_two_starts_with_stage_ones_masks(stage_one, stage_two):
    _, image_model = build(stage_one)
    _, video_model = build(stage_two)
    video_model.init_weights()
    clip = torch.randn(5, 3, 96, 96)
    with torch.no_grad():
        randomise(image_model, 0.02)(clip)  # moves the batch-norm statistics too
        load_weights(video_model, image_model.state_dict(), stage_one, partial=True)
        expected = torch.cat([image_model.eval()(frame[None]) for frame in clip])
        assert expected.std() > 0.01
        torch.testing.assert_close(
            video_model.eval()(clip), expected, atol=1e-4, rtol=1e-4
        )


def test_the_ablation_rows_differ_only_as_table_5_says():
    def necks(row):
        model = load_config(f"vcod/ablation/{row}.py").model
        assert model.decode_head.num_frames == 5
        return [(neck.type, neck.get("theta")) for neck in model.get("neck", [])]

    assert necks("baseline") == []
    assert necks("mfs") == [("MFSNeck", None)]
    assert necks("taa_vanilla_3d") == [("TAANeck", 0)]
    assert necks("taa") == [("TAANeck", 0.458)]
    assert necks("full") == [("MFSNeck", None), ("TAANeck", 0.458)]
