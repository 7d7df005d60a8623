import matplotlib
import numpy as np
import pytest
from mmseg.visualization import SegLocalVisualizer

from mmvcod.apis import VCODInferencer
from mmvcod.cli.main import main
from mmvcod.inference.loading import build_model
from mmvcod.media.images import read_frame, read_map, resize_to
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_state
from tests.helpers import blob, grey, save
from tests.stretching import assert_stretched


@pytest.fixture
def run_test(clips_root, tmp_path):
    """Runs ``mmvcod test`` on five frames of the model's own size, and gives maps."""
    for index, file in enumerate(sorted(clips_root.glob("test/yak/Imgs/*"))[:5]):
        frame = resize_to(read_frame(file), (96, 96))
        save(tmp_path / f"data/fox/Imgs/{index}.png", frame)
        save(tmp_path / f"data/fox/GT/{index}.png", grey(blob(index, (96, 96))))
    loaded = build_model(load_config("vcod/demo.py").to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict()))
    loaded.save(tmp_path / "model.pth")

    def run(*options):
        arguments = (
            *("vcod/demo.py", tmp_path / "model.pth", "--data-root", tmp_path / "data"),
            *("--split", "all", "--work-dir", tmp_path, "--out", tmp_path / "maps"),
        )
        assert main(["test", *map(str, arguments), *options]) == 0
        return np.stack([read_map(tmp_path / f"maps/fox/{n}.png") for n in range(5)])

    return run


def streamed(folder, flip=False, **options):
    frames = np.stack([read_frame(folder / f"data/fox/Imgs/{n}.png") for n in range(5)])
    model = VCODInferencer(weights=folder / "model.pth", precision="fp32", **options)
    step = -1 if flip else 1
    results = model.stream(np.ascontiguousarray(frames[:, :, ::step]))
    return np.stack([result.probability[:, ::step] for result in results])


def test_tta_is_the_average_of_separate_predictions(run_test, tmp_path):
    plain, mirrored = streamed(tmp_path), streamed(tmp_path, flip=True)
    average = plain / 2 + mirrored / 2
    assert np.abs(average - plain).max() > 5
    flipped = run_test("--tta", "--cfg-options", "test_cfg.tta.scales=[1]")
    assert_stretched(flipped, average)


def test_test_and_predict_augment_alike(run_test, tmp_path):
    assert_stretched(run_test("--tta"), streamed(tmp_path, tta=True))


def test_show_hands_each_picture_to_the_window(run_test, monkeypatch):
    shown = []
    monkeypatch.setattr(matplotlib, "get_backend", lambda: "TkAgg")
    monkeypatch.setattr(SegLocalVisualizer, "show", lambda _, *args: shown.append(args))
    run_test("--show", "--wait-time", "0.5")
    assert [(picture.shape[1], wait) for picture, _, wait in shown] == [(288, 0.5)] * 5
