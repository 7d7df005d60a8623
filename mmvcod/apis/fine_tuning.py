"""Fine-tuning any checkpoint on a user's own clips, and scoring what that changed."""

import copy
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mmengine.config import Config
from mmengine.dist import barrier, is_main_process

from mmvcod.data.holding_out import HeldOut, hold_out
from mmvcod.datasets.clips import ClipLayout
from mmvcod.engine.runs import test_model, train_model
from mmvcod.engine.stored_config import (
    LOADING_STEPS,
    check_components,
    stored_config,
    without_training_keys,
)
from mmvcod.engine.weight_sources import open_weights
from mmvcod.inference.loading import LoadedModel, model_from
from mmvcod.media.files import atomic_path
from mmvcod.zoo.config_edits import set_max_iters
from mmvcod.zoo.configs import load_config, nodes_with
from mmvcod.zoo.index import model_index


@dataclass(frozen=True)
class FineTuning:
    """The outcome of fine-tuning.

    Attributes:
        weights: The new checkpoint.
        before: The scores of the starting weights on the held-out data, as
            ``test_model`` gives them. Empty if nothing was held out.
        after: Those of the new weights.
    """

    weights: Path
    before: dict[str, float]
    after: dict[str, float]


def fine_tuning_config(
    weights: str | Path,
    data_root: str | Path | Sequence[str | Path],
    splits: str | None = None,
    validate: bool = True,
) -> Config:
    """A config that trains a checkpoint's own model further, for ``fine_tune``.

    Args:
        weights: A checkpoint, a published file, or a model's name such as ``default``.
        data_root: One or several folders of labelled clips or images.
        splits: The user's own split, whose test part is held out.
        validate: Hold some data out, to score the model before and after.
    """
    checkpoint = open_weights(weights)
    loaded, stored = model_from(None, checkpoint, weights), stored_config(checkpoint)
    if (entry := model_index().get(str(weights))) and not Path(weights).is_file():
        stored = load_config(entry.config).to_dict()  # its weights may be slim
    cfg = load_config("_base_/fine_tune.py")
    cfg.update(model=loaded.config.model, load_from=str(weights))
    for key, default in cfg.fine_tune.items():
        cfg.fine_tune[key] = type(default)(
            stored.get("fine_tune", {}).get(key, default)
        )
    cfg.optim_wrapper.optimizer.lr = cfg.fine_tune.lr
    on_frames = getattr(loaded.model, "trains_on_frames", False)
    clip = ClipLayout() if on_frames else loaded.clip
    cfg.train_dataloader.batch_size = max(cfg.fine_tune.frames // clip.length, 1)
    set_max_iters(cfg, cfg.fine_tune.max_iters)

    testing = dict(loaded.config.test_dataloader.dataset, **_clip_options(loaded.clip))
    training = dict(_clip_options(clip), overlap=len(clip.positions) - 1)
    training["pipeline"] = _own_train_pipeline(stored, weights)
    if not training["pipeline"]:
        training["pipeline"] = _train_pipeline(loaded)
        _drop_side_targets(cfg.model)

    roots = [data_root] if isinstance(data_root, str | Path) else data_root
    stills = loaded.clip.length == 1
    parts = {
        str(root): hold_out(Path(root).expanduser(), splits, stills)
        if validate
        else HeldOut(dict(split="all"), dict(split="all"), "")
        for root in roots
    }
    cfg.train_dataloader.dataset = _joined(
        training, {r: p.train for r, p in parts.items()}
    )
    cfg.test_dataloader.dataset = _joined(
        testing, {r: p.test for r, p in parts.items()}
    )
    cfg.held_out = [f"{root}: {p.description}" for root, p in parts.items() if validate]
    return cfg


def fine_tune(cfg: Config) -> FineTuning:
    """Train as ``fine_tuning_config`` says, and save ``model.pth`` in the work folder.

    Returns:
        That file, and the scores on the held-out data before and after.
    """
    last = train_model(cfg)
    weights = Path(cfg.work_dir, "model.pth").expanduser()
    if is_main_process():
        with atomic_path(weights) as partial:
            shutil.copyfile(last, partial)
    barrier()
    if not cfg.held_out:
        return FineTuning(weights, {}, {})
    return FineTuning(weights, test_model(cfg, cfg.load_from), test_model(cfg, weights))


def _clip_options(clip: ClipLayout) -> dict:
    options: dict = dict(type="ClipDataset", clip_len=clip.length, stride=clip.stride)
    if clip.target is not None:
        options["target"] = clip.target
    if any(clip.context):
        options["context"] = clip.context
    return options


def _own_train_pipeline(stored: dict, source: object) -> list[dict]:
    """The checkpoint's training pipeline, which a slim one lacks."""
    dataset = next(nodes_with(stored.get("train_dataloader"), "pipeline"), {})
    pipeline = without_training_keys(dataset.get("pipeline", []))
    check_components(pipeline, source)
    return pipeline


def _train_pipeline(loaded: LoadedModel) -> list[dict]:
    """The test pipeline, applied to the mask too, with a flip."""
    *steps, pack = (
        dict(step, type="AlignedResize") if step["type"] == "Resize" else step
        for step in loaded.config.test_dataloader.dataset.pipeline
        if step["type"] not in LOADING_STEPS
    )
    loading = [dict(type="LoadFrame"), dict(type="LoadMask")]
    return [*loading, *steps, dict(type="RandomFlip", prob=0.5), pack]


def _drop_side_targets(model: dict) -> None:
    """Leave out losses on edges and the like, which only their own pipeline makes."""
    for head in nodes_with(model, "side_losses"):
        head["side_losses"] = {
            name: loss
            for name, loss in (head["side_losses"] or {}).items()
            if loss.get("target", "gt_sem_seg") == "gt_sem_seg"
        }


def _joined(shared: dict, by_root: dict[str, dict]) -> dict:
    first, *others = datasets = [
        dict(copy.deepcopy(shared), data_root=root, **options)
        for root, options in by_root.items()
    ]
    return dict(type="ConcatDataset", datasets=datasets) if others else first
