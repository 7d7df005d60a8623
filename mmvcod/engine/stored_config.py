"""The config inside a checkpoint: what it may name, and where it overrules another."""

import copy
import inspect
import logging
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from mmengine.logging import print_log
from mmseg.registry import MODELS, TRANSFORMS

from mmvcod.engine.checkpoints import plain
from mmvcod.errors import InputError
from mmvcod.zoo.configs import RESIZES, check_limits, nodes_with

LOADING_STEPS = ("LoadFrame", "LoadImageFromFile", "LoadMask", "LoadAnnotations")
# What only training reads. Several of these name files, or pickles, to load.
_TRAINING_KEYS = (
    *("init_cfg", "pretrained", "checkpoint_path", "class_weight"),
    *("sampler", "train_cfg", "data_root"),
)
# Weights do not depend on these when they run, so the config's values hold.
_FREE_KEYS = {
    *_TRAINING_KEYS,
    *("loss_decode", "side_losses", "auxiliary_head", "ignore_index", "start"),
    *("dropout_ratio", "drop_rate", "drop_path_rate", "attn_drop_rate"),
    *("norm_eval", "joint_norm", "frozen_stages", "requires_grad", "with_cp"),
    *("test_cfg", "threshold", "resize_to_input", "backend", "_scope_"),
    *("clip", "num_frames"),  # they must suit the dataset's clips
}
_SAME_FUNCTION = {
    "ClipSegmentor": "EncoderDecoder",
    "ClipDataPreProcessor": "SegDataPreProcessor",
    "SyncBN": "BN",
    "BN2d": "BN",
}
_DEFAULT = inspect.Parameter.empty


class Difference(NamedTuple):
    """One setting of the model, such as ``("neck", 1, "theta")``, in two configs."""

    path: tuple[str | int, ...]
    given: Any
    trained: Any

    @property
    def key(self) -> str:
        return ".".join(map(str, ("model", *self.path)))

    def __str__(self) -> str:
        trained, given = (
            "unset" if value is _DEFAULT else value
            for value in (self.trained, self.given)
        )
        return f"{self.key} is {trained} in the checkpoint and {given} in the config"


def stored_config(checkpoint: dict) -> dict:
    """The config that a checkpoint was trained with; empty if it has none."""
    return checkpoint["meta"].get("mmvcod", {}).get("config", {})


def without_training_keys(config: Any) -> Any:
    """A copy of a config that names no file for a component to load."""
    config = copy.deepcopy(config)
    for key in _TRAINING_KEYS:
        for node in list(nodes_with(config, key)):
            del node[key]
    return config


def check_components(config: Any, source: object) -> None:
    """Refuse a stored config that names anything but registered components."""
    # A registry would import and call any dotted name, such as os.system.
    known = set()
    for registry in (MODELS, TRANSFORMS):
        registry.import_from_location()
        known |= {*registry.module_dict, *registry.root.module_dict}
    # Some of mmseg's other loaders unpickle the file that they are given.
    known -= {name for name in known if name.startswith("Load")} - {*LOADING_STEPS}
    names = [node["type"] for node in nodes_with(config, "type")]
    names += [node["_scope_"] for node in nodes_with(config, "_scope_")]
    if any(str(n).startswith("mmpretrain.") for n in names) and find_spec("mmpretrain"):
        backbones = import_module("mmpretrain.models.backbones").__all__
        known |= {f"mmpretrain.{name}" for name in backbones}
    for name in names:
        if not isinstance(name, str) or name not in known | {"mmseg"}:
            raise InputError(
                f"{source}: its config names '{name}', which is not a registered "
                "component. If you trust it, give its own config file too."
            )


def changed_settings(config: dict, checkpoint: dict) -> list[Difference]:
    """Where a config's model computes something else than the checkpoint's did.

    Keys under those in the config's ``keep_settings`` were chosen on purpose.
    """
    stored = stored_config(checkpoint)
    if "model" not in stored or "converted" in checkpoint:  # that config is a guess
        return []
    trained = without_training_keys(_model_of(stored))
    kept = config.get("keep_settings", ())
    return [
        difference
        for difference in _differences(_model_of(config), trained, ())
        if not any(_overlap(difference.key, key) for key in kept)
    ]


def _overlap(first: str, second: str) -> bool:
    return f"{first}.".startswith(f"{second}.") or second.startswith(f"{first}.")


def as_trained(config: dict, checkpoint: dict) -> dict | None:
    """The config's model with the checkpoint's settings, or ``None`` if it has them.

    Settings such as theta are not in the weights, so a wrong one would load.
    """
    if not (differences := changed_settings(config, checkpoint)):
        return None
    edited = dict(model=_model_of(config))
    for difference in differences:
        *parents, last = ("model", *difference.path)
        check_components({last: difference.trained}, "The checkpoint")
        check_limits({last: difference.trained})
        node: Any = edited
        for parent in parents:
            node = node[parent]
        if difference.trained is _DEFAULT:
            del node[last]
        else:
            node[last] = difference.trained
        _warn(
            f"{difference}, so the checkpoint's value is used. To overrule it, "
            "give the key with --cfg-options, or list it in the config's keep_settings."
        )
    return edited["model"]


def name_changed_inputs(config: dict, checkpoint: dict) -> None:
    """Warn of test data that is sized or cut otherwise than in the checkpoint's run."""
    given, trained = _inputs_of(config), _inputs_of(stored_config(checkpoint))
    for key in sorted(given.keys() & trained.keys()):
        if _as_lists(given[key]) != _as_lists(trained[key]):
            _warn(
                f"The checkpoint was made for {key}={trained[key]}, and is tested "
                f"with the config's {key}={given[key]}."
            )


def _inputs_of(config: dict) -> dict:
    dataset = next(nodes_with(config.get("test_dataloader"), "pipeline"), {})
    inputs = {key: dataset[key] for key in ("clip_len", "stride") if key in dataset}
    if "clip_len" in inputs:
        inputs.setdefault("stride", 1)
    for step in nodes_with(dataset.get("pipeline"), "scale"):
        if step.get("type") in RESIZES:
            inputs["scale"] = step["scale"]
    return inputs


def _model_of(config: dict) -> dict:
    model = plain(config["model"])
    if config.get("data_preprocessor"):  # as MMEngine's runner does
        model.setdefault("data_preprocessor", plain(config["data_preprocessor"]))
    return model


def _differences(given: Any, trained: Any, path: tuple) -> Iterator[Difference]:
    if _both(dict, given, trained) and _kind(given) == _kind(trained):
        defaults = _defaults(given.get("type"))
        for key in sorted((given.keys() | trained.keys()) - _FREE_KEYS - {"type"}):
            own, other = (c.get(key, defaults.get(key)) for c in (given, trained))
            if key in given and key in trained:
                yield from _differences(own, other, (*path, key))
            elif _as_lists(own) != _as_lists(other):
                stated = (c.get(key, _DEFAULT) for c in (given, trained))
                yield Difference((*path, key), *stated)
    elif _both(list, given, trained) and _same_length_components(given, trained):
        for index, pair in enumerate(zip(given, trained, strict=True)):
            yield from _differences(*pair, (*path, index))
    elif _as_lists(given) != _as_lists(trained):
        yield Difference(path, given, trained)


def _both(kind: type, *values: Any) -> bool:
    return all(isinstance(value, kind) for value in values)


def _same_length_components(given: list, trained: list) -> bool:
    return len(given) == len(trained) and _both(dict, *given, *trained)


def _kind(component: dict) -> str:
    kind = component.get("type")
    name = str(getattr(kind, "__name__", kind)).removeprefix("mmseg.")
    return _SAME_FUNCTION.get(name, name)


def _defaults(kind: Any) -> dict:
    """What a component of the trusted config takes for an option that is left out."""
    component = MODELS.get(kind) if isinstance(kind, str) else kind
    parameters = inspect.signature(component).parameters if component else {}
    return {name: parameter.default for name, parameter in parameters.items()}


def _as_lists(value: Any) -> Any:
    return [*map(_as_lists, value)] if isinstance(value, list | tuple) else value


def _warn(message: str) -> None:
    print_log(message, logger="current", level=logging.WARNING)
