"""Each model of the index, with a batch from its own pipelines."""

from mmengine.dataset import pseudo_collate
from mmseg.registry import DATASETS, MODELS

from mmvcod.engine.stored_config import without_training_keys
from mmvcod.zoo.configs import load_config, nodes_with
from mmvcod.zoo.index import model_index

CONFIGS = [entry.config for entry in model_index().values()]


def build(name):
    """The config and its untrained model. More PVT blocks would only repeat work."""
    cfg = load_config(name)
    for encoder in nodes_with(cfg.model, "model_name"):
        if "pvt_v2" in encoder["model_name"]:
            encoder["depths"] = (1, 1, 1, 1)
        if encoder["type"] == "FrozenEncoder":
            encoder["load_weights"] = False
    model = MODELS.build(without_training_keys(cfg.model))
    model.load_state_dict(
        model.state_dict()
    )  # some refuse to train without a stage one
    return cfg, model


def batch_of(loader, root):
    """One clip, or two images, which batch norm needs."""
    dataset = dict(next(nodes_with(loader, "data_root")), data_root=root, split="all")
    clips = DATASETS.build(dataset)
    return pseudo_collate([clips[0]] * (1 if clips.clip_len > 1 else 2))
