"""From image files to maps and scores, against ZoomNeXt's own test scripts."""

import json

import numpy as np
import pytest
from PIL import Image

from mmvcod.apis import test_model
from mmvcod.zoo.configs import load_config
from tests import golden
from tests.parity import save_published

OUR_NAMES = dict(
    sm="sm",
    wfm="wfm",
    mae="mae",
    avgem="em_mean",
    maxem="em_max",
    adpem="em_adp",
    maxfmeasure="fm_max",
    avgdice="dice_mean",
    avgiou="iou_mean",
    maxiou="iou_max",
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "config", "folder"),
    [
        ("zoomnext_video", "zoomnext/b2_moca_mask.py", "."),
        ("zoomnext_image", "zoomnext/b2_cod10k.py", "crab"),
    ],
)
def test_maps_and_scores_are_the_official_ones(
    name, config, folder, shared_data, tmp_path
):
    golden.write_sample_sequences(shared_data, tmp_path / "data")
    cfg = load_config(config)
    cfg.update(work_dir=str(tmp_path / "run"), log_level="ERROR")
    cfg.test_dataloader.num_workers = 0
    cfg.test_dataloader.dataset.data_root = str(tmp_path / "data" / folder)
    cfg.test_dataloader.dataset.split = "all"
    cfg.test_dataloader.dataset.pipeline[1].scale = (192, 192)
    scores = test_model(cfg, save_published(name, tmp_path), tmp_path / "maps")

    official = json.loads((golden.FOLDER / f"{name}.json").read_text())
    files = sorted((tmp_path / "maps").rglob("*.png"))
    maps = np.concatenate([golden.sampled(Image.open(file), 16) for file in files])
    np.testing.assert_allclose(maps, official["maps"], atol=1)
    assert {theirs: scores[f"cod/{ours}"] for theirs, ours in OUR_NAMES.items()} == (
        pytest.approx({name: official["scores"][name] for name in OUR_NAMES}, abs=2e-4)
    )
