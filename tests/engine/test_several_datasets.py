import json

import pytest

from mmvcod.apis import test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from mmvcod.zoo.config_edits import set_data
from mmvcod.zoo.configs import load_config, nodes_with
from tests.helpers import blob, epoch_config, grey, save, small_config


def roots_of(loader):
    return [dataset["data_root"] for dataset in nodes_with(loader, "data_root")]


def test_each_member_of_a_joined_dataset_keeps_a_root_of_its_own():
    cfg = load_config("vcod/yuv20k.py")
    set_data(cfg, ("train_dataloader",), data_root=["data/YUV20K", "images"])
    with pytest.raises(InputError, match="joins 2 datasets"):
        set_data(cfg, data_root="a")
    with pytest.raises(InputError, match="one folder twice"):
        set_data(cfg, data_root=["a", "./a"])
    set_data(cfg, data_root=["a", "b"])
    assert roots_of(cfg.train_dataloader) == ["a", "b"]
    assert roots_of(cfg.val_dataloader) == ["a"]


@pytest.fixture(scope="module")
def images_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("sets") / "CAMO"
    for index in range(4):
        folder = root / ("Train" if index < 3 else "Test")
        pixels = grey(blob(index))[..., None].repeat(3, 2)
        save(folder / "Image" / f"camourflage_0000{index}.jpg", pixels)
        save(folder / "GT" / f"camourflage_0000{index}.png", grey(blob(index)))
    return root


def test_each_set_scores_as_it_does_alone(
    clips_root, images_root, checkpoint, tmp_path
):
    def scores(*roots, **options):
        cfg = small_config(list(roots), tmp_path)
        cfg.test_evaluator = [cfg.test_evaluator, dict(type="IoUMetric")]
        return test_model(cfg, checkpoint, **options)

    assert scores(clips_root, images_root, out_dir=tmp_path / "maps") == {
        f"{root.name}/{key}": value
        for root in (clips_root, images_root)
        for key, value in scores(root).items()
    }
    for root, frames in ((clips_root, 22), (images_root, 1)):
        assert len(list((tmp_path / "maps" / root.name).rglob("*.png"))) == frames


def test_images_and_video_train_together(clips_root, images_root, tmp_path):
    cfg = epoch_config(clips_root, tmp_path)
    cfg.train_cfg.max_epochs = 1
    cfg.train_dataloader.dataset.indices = 2
    set_data(cfg, data_root=[clips_root, images_root])
    trained_on = read_checkpoint(train_model(cfg))["meta"]["mmvcod"]["trained_on"]
    assert {"ant", "camourflage_00000"} < set(trained_on)
    (best,) = tmp_path.glob("best_*.pth")
    record = read_checkpoint(best)
    key = cfg.default_hooks.checkpoint.save_best
    (log,) = tmp_path.glob("*/vis_data/scalars.json")
    scores = json.loads(log.read_text().splitlines()[-1])
    each = [scores[f"{root.name}/{key}"] for root in (clips_root, images_root)]
    assert record["meta"]["score"] == pytest.approx(sum(each) / 2)
