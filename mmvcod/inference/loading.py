"""Building a model for inference from a checkpoint, a config, or both."""

import json
import warnings
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config, ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS, TRANSFORMS

from mmvcod.datasets import ClipDataset
from mmvcod.datasets.clips import ClipLayout
from mmvcod.engine.checkpoints import (
    FORMAT_VERSION,
    load_weights,
    plain,
    weights_fingerprint,
)
from mmvcod.engine.unpickling import restricted_torch_load
from mmvcod.engine.weight_sources import open_weights
from mmvcod.errors import InputError
from mmvcod.inference.preprocessing import LOADING_STEPS, Preprocessing
from mmvcod.media.files import atomic_path
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.zoo.configs import check_limits, load_config, nodes_with
from mmvcod.zoo.convert import unknown_file

# What only training reads. Several of these name files, or pickles, to load.
_TRAINING_KEYS = (
    *("init_cfg", "pretrained", "checkpoint_path", "class_weight"),
    *("sampler", "train_cfg", "data_root"),
)
_CUTTING = dict(stride=1, last_clip_wins=False)  # a dataset's options, and defaults


@dataclass
class LoadedModel:
    """A model in eval mode, with the part of its config that inference needs."""

    model: Any
    config: ConfigDict

    @property
    def clip(self) -> ClipLayout:
        """The model's clip, cut from footage as its test set is."""
        dataset = self.config.test_dataloader.dataset
        cutting = {key: dataset[key] for key in _CUTTING if key in dataset}
        return replace(as_clip_model(self.model).clip, **cutting)

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing.of(self.config)

    def fingerprint(self) -> str:
        return weights_fingerprint(self.model, json.dumps(self.config, default=str))

    def save(self, path: Path) -> None:
        """Write the weights and what inference needs: no optimizer, paths or names."""
        record = dict(format_version=FORMAT_VERSION, config=plain(self.config))
        weights = {key: value.cpu() for key, value in self.model.state_dict().items()}
        buffer = BytesIO()  # torch's own writer hides a full disk in a RuntimeError
        meta = dict(mmvcod=record, dataset_meta=plain(ClipDataset.METAINFO))
        torch.save(dict(state_dict=weights, meta=meta), buffer)
        with atomic_path(path) as partial:
            partial.write_bytes(buffer.getbuffer())


def load_model(
    config: str | Path | Config | None = None, weights: str | Path | None = None
) -> LoadedModel:
    """Build the config's model, or else the checkpoint's own, and load the weights."""
    return model_from(config, open_weights(weights) if weights else None, weights)


def model_from(
    config: str | Path | Config | None, checkpoint: dict | None, weights: object
) -> LoadedModel:
    """``load_model`` for a checkpoint that is open; ``weights`` names it in errors."""
    record = checkpoint["meta"].get("mmvcod", {}) if checkpoint else {}
    if config is not None:
        loaded = build_model(load_config(config).to_dict())
    elif "config" in record:
        loaded = build_model(record["config"], untrusted_source=weights)
    elif checkpoint:
        raise unknown_file(weights, "It carries no config, so give its config too.")
    else:
        raise InputError("Give weights, a config, or both")
    if checkpoint:
        load_weights(loaded.model, checkpoint["state_dict"], weights)
    else:
        warnings.warn("No weights were given, so the model is untrained.", stacklevel=4)
    return loaded


def build_model(full_config: dict, untrusted_source: object = None) -> LoadedModel:
    """Build an untrained model. A checkpoint's config may name only components."""
    dataset = next(nodes_with(full_config.get("test_dataloader"), "pipeline"), None)
    if dataset is None or "model" not in full_config:
        raise InputError("The config needs a model, and a test_dataloader's pipeline")
    needed = dict(pipeline=dataset["pipeline"], overlap=dataset.get("overlap", 0))
    # Defaults stay out, since stored results know the model by this config's hash.
    needed |= {k: dataset[k] for k, v in _CUTTING.items() if dataset.get(k, v) != v}
    config = ConfigDict(
        plain(dict(model=full_config["model"], test_dataloader=dict(dataset=needed)))
    )
    for key in _TRAINING_KEYS:
        for node in list(nodes_with(config, key)):
            del node[key]
    check_limits(config)
    if untrusted_source:
        _check_components(config, untrusted_source)

    with DefaultScope.overwrite_default_scope("mmseg"), restricted_torch_load():
        model = revert_sync_batchnorm(MODELS.build(config.model))
    if model.out_channels > 2:
        raise InputError(f"The model has {model.out_channels} classes, not two")
    return LoadedModel(model.eval(), config)


def _check_components(config: ConfigDict, source: object) -> None:
    # A registry would import and call any dotted name, such as os.system.
    known = set()
    for registry in (MODELS, TRANSFORMS):
        registry.import_from_location()
        known |= {*registry.module_dict, *registry.root.module_dict}
    # Some of mmseg's other loaders unpickle the file that they are given.
    known -= {name for name in known if name.startswith("Load")} - {*LOADING_STEPS}
    names = [node["type"] for node in nodes_with(config, "type")]
    names += [node["_scope_"] for node in nodes_with(config, "_scope_")]
    for name in names:
        if not isinstance(name, str) or name not in known | {"mmseg"}:
            raise InputError(
                f"{source}: its config names '{name}', which is not a registered "
                "component. If you trust it, give its config file too."
            )
