import multiprocessing
import resource
import shutil
import signal

import pytest
import torch

import tests.engine.probe  # noqa: F401
from mmvcod.apis import train_model
from mmvcod.cli.main import main
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from tests.helpers import epoch_config, same_weights, small_config


def weights(path):
    return read_checkpoint(path)["state_dict"]


def names(folder):
    return sorted(path.name for path in folder.glob("*.pth"))


def exit_code_of(cfg):
    """Train in a process of its own, forked from one that has done the imports."""
    context = multiprocessing.get_context("forkserver")
    process = context.Process(target=train_model, args=(cfg,))
    process.start()
    process.join()
    return process.exitcode


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(
    clips_root, checkpoint, tmp_path
):
    whole, broken = tmp_path / "whole", tmp_path / "broken"

    def run(folder, fault=None, step=None, **options):
        cfg = epoch_config(clips_root, folder, fault=fault, step=step)
        cfg.default_hooks.checkpoint.max_keep_ckpts = 1
        cfg.merge_from_dict(dict(resume=True, **options))
        return exit_code_of(cfg)

    assert run(whole, load_from=str(checkpoint)) == 0
    assert run(broken, "kill in best", 2, load_from=str(checkpoint)) == -signal.SIGKILL
    # From here on, neither stage one nor the number of workers is as it was.
    workers = {"train_dataloader.num_workers": 2}
    assert run(broken, "kill in save", 4) == -signal.SIGKILL
    assert names(broken)[1:] == ["best_cod_sm_epoch_1.pth", "epoch_1.pth"]
    assert run(broken, "kill after save", 4) == -signal.SIGKILL
    assert run(broken, **workers) == 0

    assert len(torch.load(broken / "rank_0.pt")["clips"]) == 4  # only the last epoch
    assert names(broken) == names(whole)
    for name in names(whole):
        assert same_weights(weights(broken / name), weights(whole / name))
    assert (broken / "last_checkpoint").read_text() == str(broken / "epoch_3.pth")


def by_steps(clips_root, folder, **probe):
    cfg = small_config(clips_root, folder, max_iters=3)
    cfg.default_hooks.checkpoint.update(interval=1, max_keep_ckpts=1)
    cfg.custom_hooks = [dict(type="ProbeHook", **probe)]
    cfg.resume = True
    return cfg


@pytest.fixture(scope="module")
def stopped(clips_root, tmp_path_factory):
    """The folder of a run of three steps whose loss was NaN at the second."""
    folder = tmp_path_factory.mktemp("stopped")
    with pytest.raises(InputError, match="loss is nan at step 2"):
        train_model(by_steps(clips_root, folder, fault="nan loss", step=2))
    return folder


def test_a_copy_of_a_run_resumes_by_steps_and_leaves_the_original_alone(
    stopped, clips_root, tmp_path
):
    copy = shutil.copytree(stopped, tmp_path / "copy")
    resumed = train_model(by_steps(clips_root, copy))
    unbroken = train_model(by_steps(clips_root, tmp_path / "whole"))
    assert same_weights(weights(resumed), weights(unbroken))
    assert (names(stopped), names(copy)) == (["iter_1.pth"], ["iter_3.pth"])


def test_weights_that_are_not_finite_are_never_saved(stopped, clips_root, tmp_path):
    copy = shutil.copytree(stopped, tmp_path / "copy")
    with pytest.raises(InputError, match="not finite after step 2"):
        train_model(by_steps(clips_root, copy, fault="nan gradient", step=2))
    assert names(copy) == ["iter_1.pth"]


def test_a_full_disk_keeps_the_last_checkpoint(stopped, clips_root, tmp_path):
    copy = shutil.copytree(stopped, tmp_path / "copy")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    room = (copy / "iter_1.pth").stat().st_size // 2
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(InputError, match=r"copy/iter_2\.pth: File too .* --resume"):
            train_model(by_steps(clips_root, copy))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert names(copy) == ["iter_1.pth"]
    assert same_weights(weights(copy / "iter_1.pth"), weights(stopped / "iter_1.pth"))


def test_a_longer_run_goes_on_along_its_own_cosine(stopped, clips_root, tmp_path):
    cfg = by_steps(clips_root, shutil.copytree(stopped, tmp_path / "copy"))
    cfg.train_cfg.max_iters = 4
    cfg.default_hooks.checkpoint.max_keep_ckpts = -1
    train_model(cfg)
    halfway = read_checkpoint(tmp_path / "copy/iter_2.pth")["optimizer"]
    assert halfway["param_groups"][0]["lr"] == pytest.approx(5e-3 / 2)
    assert halfway["state"][0]["step"] == 2


def test_a_checkpoint_within_an_epoch_resumes_there(clips_root, tmp_path):
    def train(folder, batch_size=2, **probe):
        cfg = epoch_config(clips_root, tmp_path / folder, **probe)
        cfg.default_hooks.checkpoint.update(by_epoch=False, interval=3)
        cfg.train_cfg.max_epochs, cfg.resume = 2, True
        cfg.train_dataloader.batch_size = batch_size
        return train_model(cfg)

    with pytest.raises(InputError, match="loss is nan"):
        train("broken", fault="nan loss", step=4)
    with pytest.raises(InputError, match="epochs of another length"):
        train("broken", batch_size=4)
    assert same_weights(weights(train("broken")), weights(train("whole")))
    assert names(tmp_path / "broken") == names(tmp_path / "whole")


def test_a_run_by_steps_is_not_resumed_by_epochs(stopped, clips_root):
    cfg = epoch_config(clips_root, stopped)
    cfg.resume = True
    with pytest.raises(InputError, match=r"iter_1\.pth.*options of the first run"):
        train_model(cfg)


def test_an_unreadable_frame_is_named_from_a_worker(clips_root, tmp_path, capsys):
    data = shutil.copytree(clips_root / "train" / "ant", tmp_path / "ant")
    frame = sorted((data / "Imgs").iterdir())[2]
    frame.write_bytes(frame.read_bytes()[:200])
    command = ["train", "vcod/demo.py", "--data-root", str(data), "--split", "all"]
    options = ["--cfg-options", "train_dataloader.num_workers=1"]
    assert main([*command, "--work-dir", str(tmp_path / "run"), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"mmvcod: error: {frame}: cannot be read as an image")
