"""Keeping a run's checkpoints so that a kill at any moment loses none."""

import re
from pathlib import Path

from mmengine.dist import master_only
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.media.files import remove_partial_files, write_text


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """Takes the place of ``CheckpointHook``, with its options and file names.

    It deletes an old checkpoint only once the new one is whole. What exists is
    read from the folder, never from paths stored in a checkpoint: those may
    lead to the run that this one was copied from.
    """

    def folder(self, runner: Runner) -> Path:
        work_dir = Path(runner.work_dir)
        return Path(self.out_dir, work_dir.name) if self.out_dir else work_dir

    def saved(self, runner: Runner, prefix: str = "") -> list[Path]:
        """The checkpoints that this hook has written, oldest first."""
        before, after = re.split(r"\{.*\}", prefix + self.filename_tmpl)
        name = re.compile(rf"{re.escape(before)}(\d+){re.escape(after)}")
        steps = {
            int(match[1]): path
            for path in self.folder(runner).glob("*")
            if (match := name.fullmatch(path.name))
        }
        return [steps[step] for step in sorted(steps)]

    @master_only
    def before_train(self, runner: Runner) -> None:
        remove_partial_files(self.folder(runner), ".pth")
        runner.logger.info(f"Checkpoints will be saved to {self.folder(runner)}")
        self._tidy(runner)  # a kill may have come just after a save

    @master_only
    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict) -> None:
        runner.save_checkpoint(
            self.folder(runner),
            self.filename_tmpl.format(step),
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
        )
        self._tidy(runner)

    def _tidy(self, runner: Runner) -> None:
        if saved := self.saved(runner):
            self.last_ckpt = str(saved[-1])
            write_text(Path(runner.work_dir, "last_checkpoint"), self.last_ckpt)
        if self.max_keep_ckpts > 0:
            for path in saved[: -self.max_keep_ckpts]:
                path.unlink()

    @master_only
    def _save_best_checkpoint(self, runner: Runner, metrics: dict) -> None:
        if not self.save_best:
            return
        if "auto" in self.key_indicators:
            self._init_rule(self.rules, [next(iter(metrics))])
        step = runner.epoch if self.by_epoch else runner.iter
        for key, rule in zip(self.key_indicators, self.rules, strict=True):
            # cod/sm_select is S-measure too, and its files are named for that.
            prefix = f"best_{key.removesuffix('_select')}_".replace("/", "_")
            best, record = None, self.init_value_map[rule]
            for path in self.saved(runner, prefix):
                score = read_checkpoint(path)["meta"].get("score", record)
                if self.is_better_than[key](score, record):
                    best, record = path, score
            if self.is_better_than[key](metrics[key], record):
                best = self.folder(runner) / (prefix + self.filename_tmpl.format(step))
                runner.save_checkpoint(
                    best.parent,
                    best.name,
                    save_optimizer=False,
                    save_param_scheduler=False,
                    meta=dict(epoch=runner.epoch, iter=runner.iter, score=metrics[key]),
                )
                runner.logger.info(f"{best.name} is the best yet: {metrics[key]:.4f}")
            for path in self.saved(runner, prefix):
                if best not in (None, path):
                    path.unlink()
