"""The package as pip installs it, used from another folder."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import mmseg
import pytest

from mmvcod.engine.checkpoints import read_checkpoint

ROOT = Path(__file__).parents[1]
SOURCES = ("mmvcod", "configs")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder that holds the wheel's content."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in SOURCES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, source / name, ignore=ignore)
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", site, source]
    subprocess.run(pip, check=True)
    return site


@pytest.fixture
def python(site, tmp_path):
    def run(*arguments):
        env = os.environ | dict(PYTHONPATH=str(site))
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True
        )

    return run


def test_the_wheel_holds_every_source_file(site):
    for name, installed in zip(SOURCES, ("mmvcod", "mmvcod/configs"), strict=True):
        absent = [
            path
            for path in (ROOT / name).rglob("*")
            if "__pycache__" not in path.parts
            and not (site / installed / path.relative_to(ROOT / name)).exists()
        ]
        assert absent == []


def test_train_finds_the_shipped_configs(python, site):
    done = python(site / "bin/mmvcod", "train", "vcod/absent.py")
    assert done.stderr.endswith(f"here or in {site}/mmvcod/configs\n")


def test_mmsegs_own_tool_trains_a_config_that_inherits_ours(
    python, site, clips_root, checkpoint, tmp_path
):
    (tmp_path / "mine.py").write_text(
        f"_base_ = '{site}/mmvcod/configs/vcod/demo.py'\n"
        f"train_dataloader = dict(dataset=dict(data_root='{clips_root}'))\n"
        f"train_cfg = dict(max_iters=2)\nload_from = '{checkpoint}'\n"
    )
    tool = Path(mmseg.__file__).parent / ".mim/tools/train.py"
    done = python(tool, "mine.py", "--resume")
    assert done.returncode == 0, done.stderr
    trained = read_checkpoint(tmp_path / "work_dirs/mine/iter_2.pth")
    assert trained["meta"]["mmvcod"]["format_version"] == 1
    key = "decode_head.refine.0.bn.running_mean"  # as stage one left it
    stage_one = read_checkpoint(checkpoint)["state_dict"]
    assert trained["state_dict"][key].equal(stage_one[key])


def test_help_imports_nothing_heavy(python):
    done = python("-X", "importtime", "-m", "mmvcod", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "mmvcod.cli.main" in imported
    assert not imported & {"numpy", "torch", "cv2", "av", "PIL", "mmengine"}


def test_a_missing_libgl_gets_its_mend(python, tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open')")
    done = python("-m", "mmvcod", "eval", "maps", "masks")
    (line,) = done.stderr.splitlines()
    assert "needs libGL" in line
    assert line.endswith(f"-headless=={version('opencv-python-headless')}")
