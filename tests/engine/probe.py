"""A hook through which tests watch a real run, and break it at a chosen moment."""

import os
import signal
from pathlib import Path

import torch
from mmengine.fileio import LocalBackend
from mmengine.hooks import Hook
from mmseg.registry import HOOKS

from mmvcod.engine import checkpoint_hook


def die(*args):
    os.kill(os.getpid(), signal.SIGKILL)


def write_half_and_die(backend, content, path):
    Path(path).write_bytes(content[: len(content) // 2])
    die()


@HOOKS.register_module(force=True)
class ProbeHook(Hook):
    def __init__(self, fault=None, step=None, rank=0):
        self.fault, self.step, self.rank = fault, step, rank
        self.clips = []

    def before_train_iter(self, runner, batch_idx, data_batch):
        self.clips += [(s.sequence, s.frame) for s in data_batch["data_samples"][0]]
        if (runner.iter + 1, runner.rank) != (self.step, self.rank):
            return
        weight = runner.bare_model.decode_head.conv_seg.weight
        match self.fault:
            case "kill":
                die()
            case "kill in save":
                LocalBackend.put = write_half_and_die
            case "kill after save":
                checkpoint_hook.write_text = die
            case "kill in best":
                self.before_val = lambda _: setattr(
                    LocalBackend, "put", write_half_and_die
                )
            case "nan loss":
                weight.data.fill_(torch.nan)
            case "overflow":
                data_batch["inputs"][0] = data_batch["inputs"][0] * torch.inf
            case "nan gradient":
                weight.register_hook(lambda grad: grad * torch.nan)

    def after_run(self, runner):
        seen = dict(weights=runner.bare_model.state_dict(), clips=self.clips)
        torch.save(seen, Path(runner.work_dir, f"rank_{runner.rank}.pt"))
