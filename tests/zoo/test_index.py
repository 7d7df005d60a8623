"""Every network of the index trains, tests, streams and exports, at a small size."""

import json
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest
import yaml
from mmengine.evaluator import BaseMetric
from mmengine.hooks import Hook
from mmseg.registry import HOOKS, METRICS

from mmvcod.apis import VCODInferencer, export_model, test_model, train_model
from mmvcod.cli.main import main
from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.evaluation.metric import probability_map
from mmvcod.inference.loading import build_model
from mmvcod.zoo.config_edits import drop_validation, set_data, set_max_iters
from mmvcod.zoo.configs import RESIZES, load_config, nodes_with
from mmvcod.zoo.convert import key_tables
from mmvcod.zoo.index import model_index
from tests.golden import seeded_state
from tests.helpers import grey, save

ROOT = Path(__file__).parents[2]
SHALLOW = {
    "pvt": dict(depths=(1, 1, 1, 1)),
    "res": dict(layers=(1, 1, 1, 1)),
    "swin": dict(depths=(1, 1, 1, 1), embed_dim=24, num_heads=(1, 1, 1, 1)),
}
# The smallest input where it is not 64, and the options that go with it.
SMALLEST = {
    "birefnet": (64, {"model.decode_head.in_channels": [48, 96, 192, 384]}),
    "emip": (
        64,
        {"model.size": (64, 64), "model.flow": dict(depth=2, pretrained=False)},
    ),
    "emip-long": (
        64,
        {
            "model.backbone.model.size": (64, 64),
            "model.backbone.model.flow.depth": 2,
            "model.clip.length": 7,
        },
    ),
    "slt-net": (256, {}),
    "slt-net-long": (
        256,
        {"model.short_term_size": (256, 256), "model.size": (64, 64)},
    ),
    "ur-cod": (192, {"model.backbone.input_size": 192}),
    **dict.fromkeys(("yuv20k", "zoomnet", "zoomnext"), (96, {})),
}


@HOOKS.register_module(force=True)
class EveryGradientHook(Hook):
    def before_train(self, runner):
        trained = {n: p for n, p in runner.model.named_parameters() if p.requires_grad}
        self.waiting = set(trained)
        for name, parameter in trained.items():
            parameter.register_hook(lambda _, name=name: self.waiting.discard(name))

    def after_train(self, runner):
        assert runner.iter == 1 and not self.waiting


@METRICS.register_module(force=True)
class KeepMaps(BaseMetric):
    default_prefix = "kept"
    maps = None

    def process(self, data_batch, data_samples):
        self.results += [probability_map(s["seg_logits"]["data"]) for s in data_samples]

    def compute_metrics(self, results):
        KeepMaps.maps = results
        return {}


def small_version(entry):
    """The entry's config with one block a stage, and the side of its input."""
    cfg = load_config(entry.config)
    side, options = SMALLEST.get(entry.name.split("_")[0], (64, {}))
    cfg.merge_from_dict(options)
    for encoder in nodes_with(cfg.model, "model_name"):
        encoder.pretrained = False
        for family, depths in SHALLOW.items():
            encoder.update(depths if encoder.model_name.startswith(family) else {})
    for loader in (cfg.train_dataloader, cfg.test_dataloader):
        loader.update(batch_size=2, num_workers=0, persistent_workers=False)
        loader.dataset.update(split="all")
        if "clip" in cfg.model:
            loader.dataset.clip_len = cfg.model.clip.length
        for step in loader.dataset.pipeline:
            if step.type in RESIZES:
                step.scale = (side, side)
            if cfg.model.type == "SLTNetLong" and "views" in step:
                step.views = [1, 64 / side]
    return cfg, side


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(model_index()) - {"default"}))
def test_a_network_takes_a_step_and_its_interfaces_agree(name, tmp_path, monkeypatch):
    monkeypatch.setattr("mmvcod.inference.predictor.split_at_cuts", lambda x: [x])
    cfg, side = small_version(model_index()[name])
    loaded, weights = build_model(cfg.to_dict()), tmp_path / "seeded.pth"
    parameters = dict(loaded.model.named_parameters())
    loaded.model.load_state_dict(seeded_state(parameters), strict=False)
    loaded.save(weights)
    frames = []
    generated = camouflage_frames(np.random.default_rng(0), loaded.clip.length + 1)
    for index, (frame, mask) in enumerate(generated):
        frames.append(cv2.resize(frame, (side, side)))
        save(tmp_path / f"data/eel/Imgs/{index}.png", frames[-1])
        save(
            tmp_path / f"data/eel/GT/{index}.png", cv2.resize(grey(mask), (side, side))
        )

    cfg.update(
        work_dir=str(tmp_path / "run"), log_level="ERROR", load_from=str(weights)
    )
    cfg.custom_hooks = [*cfg.get("custom_hooks", []), dict(type="EveryGradientHook")]
    cfg.test_evaluator = dict(type="KeepMaps")
    set_data(cfg, data_root=tmp_path / "data")
    drop_validation(cfg)
    set_max_iters(cfg, 1)
    train_model(cfg).unlink()

    def streamed():
        detector = VCODInferencer(cfg, weights, precision="fp32")
        return np.array([each.probability for each in detector.stream(frames)], float)

    test_model(cfg, weights)
    maps = streamed()
    assert np.ptp(maps) > 4
    np.testing.assert_allclose(KeepMaps.maps, maps, atol=1)

    resize = cfg.test_dataloader.dataset.pipeline[1]
    if resize.type == "ResizeViews":  # ONNX makes the views from its input
        resize.views = [1]
        maps = streamed()
    export_model(weights, tmp_path / "model.onnx")
    clip = next(loaded.clip.cut(range(len(frames))))
    pixels = np.stack(frames)[clip.items].transpose(0, 3, 1, 2).astype(np.float32)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    (exported,) = session.run(None, {"clip": pixels})
    for at in clip.owned:
        found = 255 * exported[loaded.clip.positions.index(at), 0]
        np.testing.assert_allclose(found, maps[clip.items[at]], atol=1)
    for file in (weights, tmp_path / "model.onnx"):
        file.unlink()


def test_the_index_lists_every_method_with_its_files(capsys):
    main(["models", "--json"])
    entries = json.loads(capsys.readouterr().out)
    imported = yaml.safe_load((ROOT / "model-index.yml").read_text())["Import"]
    methods = {entry["method"] for entry in entries}
    assert {f"configs/{method}/metafile.yaml" for method in methods} == set(imported)
    configs = {entry["config"] for entry in entries}
    assert {table.config for table in key_tables()} <= configs
    for path in (*configs, *(f"{method}/README.md" for method in methods)):
        assert (ROOT / "configs" / path).is_file()


@pytest.mark.parametrize("name", ["camo", "chameleon", "nc4k", "cad", "cod10k_camo"])
def test_a_dataset_config_tests_on_its_own_set(name):
    cfg = load_config(f"_base_/datasets/{name}.py")
    root = Path(cfg.test_dataloader.dataset.data_root)
    assert root.name.lower() == name.split("_")[0]
    assert cfg.test_evaluator.protocol == ("video" if name == "cad" else "image")
