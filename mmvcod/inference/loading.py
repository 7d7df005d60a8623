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
from mmseg.registry import MODELS

from mmvcod.datasets import ClipDataset
from mmvcod.datasets.clips import ClipLayout
from mmvcod.engine.checkpoints import (
    FORMAT_VERSION,
    load_weights,
    plain,
    weights_fingerprint,
)
from mmvcod.engine.stored_config import (
    as_trained,
    check_components,
    stored_config,
    without_training_keys,
)
from mmvcod.engine.unpickling import restricted_torch_load
from mmvcod.engine.weight_sources import open_weights
from mmvcod.errors import InputError
from mmvcod.inference.preprocessing import Preprocessing
from mmvcod.media.files import atomic_path
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.zoo.configs import check_limits, load_config, nodes_with
from mmvcod.zoo.convert import unknown_file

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
    if checkpoint is None:
        if config is None:
            raise InputError("Give weights, a config, or both")
        warnings.warn("No weights were given, so the model is untrained.", stacklevel=4)
        return build_model(load_config(config).to_dict())
    full = (
        stored_config(checkpoint) if config is None else load_config(config).to_dict()
    )
    if not full:
        raise unknown_file(weights, "It carries no config, so give its config too.")
    loaded = build_model(full, weights if config is None else None)
    load_weights(loaded.model, checkpoint["state_dict"], weights)
    if config is not None and (model := as_trained(full, checkpoint)):
        loaded = build_model(full | dict(model=model))
        load_weights(loaded.model, checkpoint["state_dict"], weights)
    return loaded


def build_model(full_config: dict, untrusted_source: object = None) -> LoadedModel:
    """Build an untrained model. A checkpoint's config may name only components."""
    dataset = next(nodes_with(full_config.get("test_dataloader"), "pipeline"), None)
    if dataset is None or "model" not in full_config:
        raise InputError("The config needs a model, and a test_dataloader's pipeline")
    needed = dict(pipeline=dataset["pipeline"], overlap=dataset.get("overlap", 0))
    # Defaults stay out, since stored results know the model by this config's hash.
    needed |= {k: dataset[k] for k, v in _CUTTING.items() if dataset.get(k, v) != v}
    kept = dict(model=full_config["model"], test_dataloader=dict(dataset=needed))
    config = ConfigDict(without_training_keys(plain(kept)))
    check_limits(config)
    if untrusted_source:
        check_components(config, untrusted_source)

    with DefaultScope.overwrite_default_scope("mmseg"), restricted_torch_load():
        model = revert_sync_batchnorm(MODELS.build(config.model))
    if model.out_channels > 2:
        raise InputError(f"The model has {model.out_channels} classes, not two")
    return LoadedModel(model.eval(), config)
