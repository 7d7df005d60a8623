"""Training and testing through MMEngine's runner."""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmvcod.engine import ClipRunner
from mmvcod.errors import InputError, config_error
from mmvcod.evaluation.compare import Dataset
from mmvcod.evaluation.folders import read_dataset
from mmvcod.media.files import OUT_OF_SPACE
from mmvcod.zoo.config_edits import set_data
from mmvcod.zoo.configs import check_limits, load_config, nodes_with

_RUN_COUNTER = count()


def train_model(config: str | Path | Config) -> Path:
    """Train as the config says, and return the last checkpoint.

    With ``resume`` set, the run goes on from its work folder's last checkpoint,
    or starts afresh if there is none yet.
    """

    def train(runner: ClipRunner) -> Path | None:
        runner.train()
        return runner.last_checkpoint()

    cfg = load_config(config)
    try:
        return _run(cfg, train)
    except OSError as error:
        if error.errno not in OUT_OF_SPACE:
            raise
        raise InputError(
            f"{error.filename or cfg.work_dir}: {error.strerror}. Earlier "
            "checkpoints are kept. Make room, then go on with --resume."
        ) from error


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

    Returns:
        The scores, such as ``cod/sm``. With several test sets, each key and each
        saved path starts with the set's name.
    """
    cfg = load_config(config)
    cfg.load_from = str(checkpoint)
    folders = dict(out_dir=out_dir, show_dir=show_dir)
    save = {key: str(folder) for key, folder in folders.items() if folder}
    if save:
        hooks = cfg.get("custom_hooks") or []
        cfg.custom_hooks = [*hooks, dict(type="SaveFramesHook", **save)]

    def test(runner: ClipRunner) -> dict:
        with ExitStack() as claims:
            for folder in {Path(folder).resolve() for folder in save.values()}:
                claims.enter_context(runner.claim(folder, "test"))
            return runner.test()

    return _run(cfg, test)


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
    cfg.test_dataloader.dataset = next(nodes_with(cfg.test_dataloader, "data_root"))
    split = dataset.settled().split
    set_data(cfg, ("test_dataloader",), data_root=dataset.root, split=split)
    protocol = read_dataset(dataset.root, dataset.protocol)[1]
    cfg.test_dataloader.dataset.update(
        splits=dataset.splits, stills=not protocol.by_sequence
    )
    test_model(cfg, checkpoint, out_dir)


def _run(cfg: Config, job: Callable[[ClipRunner], Any]) -> Any:
    name = Path(cfg.filename or "run").stem
    cfg.work_dir = str(
        Path(str(cfg.get("work_dir") or f"work_dirs/{name}")).expanduser()
    )
    # Runs of one name that start in the same second would share logs and scores.
    if earlier_runs := next(_RUN_COUNTER):
        cfg.experiment_name = f"{cfg.get('experiment_name') or name}_{earlier_runs}"
    runner = None
    try:
        check_limits(cfg.to_dict())
        runner = ClipRunner.from_cfg(cfg)
        return job(runner)
    except (InputError, OSError):
        raise
    except Exception as error:
        if runner and runner.has_stepped:
            raise
        # Until one batch has gone through, the config is by far the likeliest cause.
        raise config_error(cfg.filename or "The config", error) from error
