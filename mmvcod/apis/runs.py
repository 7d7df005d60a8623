"""Training and testing through MMEngine's runner."""

from pathlib import Path

from mmengine.config import Config
from mmengine.runner import find_latest_checkpoint

from mmvcod.apis.configs import load_config, set_data
from mmvcod.engine import ClipRunner
from mmvcod.errors import InputError
from mmvcod.evaluation.compare import Dataset
from mmvcod.evaluation.folders import read_dataset


def train_model(config: str | Path | Config) -> Path:
    """Train as the config says, and return the last checkpoint.

    With ``resume`` set, the run goes on from its work folder's last checkpoint,
    or starts afresh if there is none yet.
    """
    cfg = _with_work_dir(load_config(config))
    started = Path(cfg.work_dir, "last_checkpoint").is_file()
    if started and not cfg.get("resume"):
        raise InputError(
            f"{cfg.work_dir} holds the checkpoints of an earlier run. "
            "Go on with --resume, or choose another --work-dir."
        )
    if cfg.get("load_from"):
        cfg.stage_one = cfg.load_from
    # MMEngine would resume from load_from, which is stage one's checkpoint.
    cfg.resume = started
    if started:
        cfg.load_from = str(_last_checkpoint(cfg))
    ClipRunner.from_cfg(cfg).train()
    return _last_checkpoint(cfg)


def test_model(
    config: str | Path | Config,
    checkpoint: str | Path,
    out_dir: str | Path | None = None,
    show_dir: str | Path | None = None,
) -> dict[str, float]:
    """Score a checkpoint on the config's test data.

    Args:
        config: The config, or its file.
        checkpoint: Weights that fit its model.
        out_dir: Save probability maps as ``<out_dir>/<sequence>/<frame>.png``.
        show_dir: Save frame | truth | prediction pictures likewise.
    """
    cfg = _with_work_dir(load_config(config))
    cfg.update(load_from=str(checkpoint), resume=False)
    if out_dir or show_dir:
        folders = dict(out_dir=out_dir, show_dir=show_dir)
        save = {key: str(folder) for key, folder in folders.items() if folder}
        hooks = cfg.get("custom_hooks") or []
        cfg.custom_hooks = [*hooks, dict(type="SaveFramesHook", **save)]
    return ClipRunner.from_cfg(cfg).test()


test_model.__test__ = False  # type: ignore[attr-defined]  # not for pytest to collect


def save_maps(
    config: str | Path | Config,
    checkpoint: str | Path,
    dataset: Dataset,
    out_dir: Path,
    work_dir: Path,
) -> None:
    """Run a checkpoint on any dataset, in place of its config's own test data."""
    cfg = load_config(config)
    cfg.update(work_dir=str(work_dir), test_evaluator=[])
    set_data(cfg, data_root=dataset.root, split=dataset.split or "test")
    protocol = read_dataset(dataset.root, dataset.protocol)[1]
    cfg.test_dataloader.dataset.update(
        splits=dataset.splits, stills=not protocol.by_sequence
    )
    test_model(cfg, checkpoint, out_dir)


def _with_work_dir(cfg: Config) -> Config:
    if not cfg.get("work_dir"):
        cfg.work_dir = str(Path("work_dirs", Path(cfg.filename or "run").stem))
    return cfg


def _last_checkpoint(cfg: Config) -> Path:
    # By name, so that a work folder still resumes after it has been moved.
    return Path(cfg.work_dir, Path(find_latest_checkpoint(cfg.work_dir)).name)
