"""``sr/paper.py`` with seeded files where it expects the published ones."""

import json
from pathlib import Path

import pytest
import torch
from PIL import Image

from mmvcod.cli.main import main
from mmvcod.zoo.configs import load_config
from tests.golden import sample_jpegs
from tests.helpers import save
from tests.parity import save_published
from tests.sr.weights import art, cat, edsr, esrgan, swinir


def write_weights(cfg):
    for name, detector in cfg.detectors.items():
        path = Path(detector.weights[0] if name == "UR-COD" else detector.weights)
        path.parent.mkdir(parents=True)
        save_published(name.lower().replace("-", "_"), path.parent).rename(path)
    nested = dict(SwinIR=swinir(4).state_dict(), ART=art(), CAT=cat())
    files = {name: dict(params=weights) for name, weights in nested.items()}
    for name, content in dict(files, EDSR=edsr(), ESRGAN=esrgan()).items():
        torch.save(content, cfg.upscalers[name].weights)


@pytest.mark.parametrize(
    ("images", "left_out"),
    [
        pytest.param(1, "bicubic EDSR ESRGAN SwinIR CAT", marks=pytest.mark.slow),
        pytest.param(2, "", marks=pytest.mark.trial),
    ],
    ids=["one upscaler", "all upscalers"],
)
def test_the_grid_needs_only_weights(
    images, left_out, shared_data, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_weights(cfg := load_config("sr/paper.py"))
    for jpeg in sample_jpegs(shared_data, images):
        mask = jpeg.parents[1] / "GT_Object" / f"{jpeg.stem}.png"
        for folder, source in (("Imgs", jpeg), ("GT", mask)):
            small = Image.open(source).resize((142, 107))
            save(Path(cfg.datasets.COD10K.root, folder, source.name), small)
    options = [f"datasets.{name}=None" for name in ("CAMO", "CHAMELEON", "NC4K")]
    options += [f"upscalers.{name}=None" for name in left_out.split()]

    assert main(["sr", "study", "sr/paper.py", "--cfg-options", *options]) == 0
    cells = json.loads(Path(cfg.work_dir, "results.json").read_text())["cells"]
    errors = [cell["mae"] for cell in cells if cell["detector"]]
    assert len(set(errors)) == len(errors) == 9 * (7 - len(left_out.split()))
    page = Path(cfg.work_dir, "report.html").read_text()
    assert all(page.count(f"<th>{name}</th>") == images for name in cfg.detectors)
