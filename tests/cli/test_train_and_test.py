import subprocess
import sys
from pathlib import Path

import pytest

from mmvcod.cli.main import main
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from mmvcod.zoo.config_edits import set_options
from mmvcod.zoo.configs import load_config
from tests.helpers import epoch_config

TOOLS = Path(__file__).parents[2] / "tools"


def test_the_tools_train_by_epochs_validate_and_test(clips_root, tmp_path):
    def run(tool, *args):
        command = [sys.executable, TOOLS / tool, "mine.py", "--data-root", clips_root]
        done = subprocess.run([*command, *args], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    (tmp_path / "mine.py").write_text(
        "_base_ = 'mmvcod::vcod/yuv20k.py'\n"
        "model = dict(backbone=dict(encoder=dict(model_name='pvt_v2_b0')))\n"
        "_base_.train_dataloader.dataset.pipeline[2].scale = (96, 96)\n"
        "_base_.val_dataloader.dataset.pipeline[1].scale = (96, 96)\n"
        "_base_.test_dataloader.dataset.pipeline[1].scale = (96, 96)\n"
    )
    options = ("--cfg-options", "train_cfg.max_epochs=1")
    run("train.py", "--pretrained", "none", "--grad-checkpointing", *options)
    (best,) = (tmp_path / "work_dirs/mine").glob("best_*.pth")
    assert "cod/frames: 22" in run("test.py", best, "--out", "maps")
    assert len(list((tmp_path / "maps/sea slug").iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere.py"], "nowhere.py: no such config"),
        (["train", "vcod/demo.py", "--data-root", "void"], "void: no such folder"),
        (["train", "vcod/demo.py", "--cfg-options", "x"], "takes KEY=VALUE"),
        (["train", "vcod/demo.py", "--launcher", "pytorch"], "tools/dist_train.sh"),
        (["train", "vcod/demo.py", "--work-dir", "/dev/null/a"], "a: Not a directory"),
        (
            ["test", "vcod/demo.py", "x.pth", "--data-root", "data"],
            "no such checkpoint",
        ),
    ],
)
def test_bad_input_gets_one_line(arguments, message, complaint):
    assert message in complaint(arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = dict(", "mine.py, line 2: '(' was never closed"),
        ("model = nothing", "mine.py, line 2: NameError: name 'nothing'"),
        ("custom_imports = dict(imports=['absent'])", "No module named 'absent'"),
        ("model = dict(backbone=dict(type='Zoom'))", "Zoom is not in the mmseg::model"),
        ("model = dict(decode_head=dict(chanels=8))", "keyword argument 'chanels'"),
        ("train_cfg = dict(max_epochs=2)", "either max_epochs or max_iters"),
        ("model = dict(decode_head=dict(num_frames=10**6))", "from 1 to 256 frames"),
        (
            "_base_.train_dataloader.dataset.pipeline[2].scale = (10**5, 10**5)",
            "100000x100000 is past the limit",
        ),
    ],
)
def test_a_bad_config_gets_one_line(text, message, complaint):
    Path("mine.py").write_text(f"_base_ = 'mmvcod::vcod/demo.py'\n{text}\n")
    assert message in complaint(["train", "mine.py", "--data-root", "data"])


@pytest.fixture
def complaint(clips_root, tmp_path, monkeypatch, capsys):
    """Runs a command that must fail, beside ``data``, and gives its only line."""
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(clips_root)

    def run(arguments):
        assert main(arguments) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run


def test_a_misspelt_option_is_not_ignored():
    cfg = load_config("vcod/demo.py")
    with pytest.raises(InputError, match="Did you mean 'train_cfg'"):
        set_options(cfg, ["train_cgf.max_iters=3"])
    with pytest.raises(InputError, match="exceeds the length of list"):
        set_options(cfg, ["model.neck.7.theta=0"])
    set_options(cfg, ["model.neck.1.theta=0.5", "sync_bn=torch"])
    assert (cfg.model.neck[1].theta, cfg.sync_bn) == (0.5, "torch")


def test_intervals_given_with_max_iters_are_kept(clips_root, tmp_path):
    folders = ["--data-root", str(clips_root), "--work-dir", str(tmp_path)]
    options = ["--cfg-options", "default_hooks.checkpoint.interval=1"]
    assert main(["train", "vcod/demo.py", "--max-iters", "2", *folders, *options]) == 0
    assert sorted(p.name for p in tmp_path.glob("*.pth")) == [
        "iter_1.pth",
        "iter_2.pth",
    ]


def test_an_unknown_flag_gets_one_line(capsys):
    with pytest.raises(SystemExit):
        main(["train", "vcod/demo.py", "--max-iters", "many"])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("invalid int value: 'many'. See 'mmvcod train --help'.")


def test_tensorboard_gets_losses_scores_and_overlays(clips_root, tmp_path):
    events = pytest.importorskip(
        "tensorboard.backend.event_processing.event_accumulator"
    )
    cfg = epoch_config(clips_root, tmp_path)
    cfg.train_cfg.max_epochs = 1
    cfg.dump(tmp_path / "mine.py")
    text = (tmp_path / "mine.py").read_text() + "# my own note\n"
    (tmp_path / "mine.py").write_text(text)
    assert main(["train", str(tmp_path / "mine.py"), "--tensorboard"]) == 0
    assert (tmp_path / "mine.py").read_text() == text  # though in the work folder

    (folder,) = tmp_path.glob("*/vis_data")
    log = events.EventAccumulator(str(folder)).Reload()
    best = read_checkpoint(tmp_path / "best_cod_sm_epoch_1.pth")["meta"]["score"]
    assert log.Scalars("cod/sm")[0].value == pytest.approx(best)
    assert [event.step for event in log.Scalars("loss")] == [2]
    (picture,) = log.Images("clip_0")
    assert (picture.width, picture.height) == (3 * 320, 5 * (320 + 24))
