import sys
from pathlib import Path

import pytest

from mmvcod.errors import InputError
from mmvcod.media.images import read_frame
from mmvcod.sr.methods import GridPosition
from mmvcod.sr.outside import Program
from mmvcod.sr.resize import enlarge
from tests.helpers import save
from tests.sr.conftest import write_scene

# It saves the channel that weights.txt names, or else enlarges, and eats its input.
SCRIPT = """
import sys
from pathlib import Path
from PIL import Image

mode, source, target = sys.argv[1:]
with open("runs.txt", "a") as runs:
    print(mode, file=runs)
for path in Path(source).iterdir():
    image = Image.open(path)
    if mode.isdigit():
        image = image.resize([int(mode) * side for side in image.size], Image.NEAREST)
    else:
        image = image.getchannel(Path("weights.txt").read_text())
    image.save(Path(target.removeprefix("--out="), path.stem + "_out.png"))
    path.unlink()
"""


@pytest.fixture
def program(run):
    Path("tool").mkdir()
    Path("tool/run.py").write_text(SCRIPT)
    Path("tool/weights.txt").write_text("R")

    def config(mode):
        command = [sys.executable, "run.py", mode, "{input}", "--out={output}"]
        options = dict(cwd="tool", weights="weights.txt", suffix="_out")
        return dict(type="Program", command=command, **options)

    return config


def test_programs_give_what_the_built_in_methods_do(run, program):
    for name in ("owl", "yak"):  # the same stems in both
        for index in range(2):
            write_scene(Path("clips", name), str(index), ord(name[0]) + index)
    data = dict(clips=dict(root="clips"))
    shell = "; touch {x} $(touch y) > z"
    outside = run(
        datasets=data,
        upscalers=dict(up=program("{scale}")),
        detectors=dict(red=program(shell)),
    )
    inside = run(datasets=data, upscalers=dict(up=dict(type="Nearest")), work_dir="in")
    assert not outside.problems() and outside.rows() == inside.rows()
    assert Path("tool/runs.txt").read_text().splitlines() == ["4"] * 2 + [shell] * 4


def test_a_program_runs_again_when_its_files_change(run, program):
    def runs():
        assert not run(detectors=dict(red=program("detect"))).problems()
        return len(Path("tool/runs.txt").read_text().split())

    assert runs() == runs() == 2
    Path("tool/weights.txt").write_text("G")
    assert runs() == 4
    Path("tool/run.py").write_text(SCRIPT + "\n")
    assert runs() == 6


@pytest.mark.parametrize("word", ["epoch=3.ckpt", "--model=epoch=3.ckpt"])
def test_a_file_named_in_the_command_counts(word, tmp_path):
    command = [sys.executable, word, "x" * 5000, "{input}", "{output}"]
    keys = set()
    for content in ("old", "new", "old"):
        (tmp_path / "epoch=3.ckpt").write_text(content)
        keys.add(
            Program(command, [], tmp_path).key(GridPosition("photos", "original", 4))
        )
    assert len(keys) == 2


def test_a_programs_faults_are_named(run, program):
    findings = run(
        upscalers=dict(
            small=program("2"),
            unnamed=program("4") | dict(suffix=""),
            absent=program("4") | dict(command=["./nothing", "{input}", "{output}"]),
        ),
        detectors=dict(crash=program("detect") | dict(cwd=".", weights=[])),
    )
    for line, cause in zip(
        findings.problems(),
        (
            "no program ./nothing",
            "its enlargement is 28x22, but x4 of the reduced image is 56x44",
            "lacks ant.png, bee.png, cod.png",
            "can't open file",
        ),
        strict=True,
    ):
        assert cause in line
    with pytest.raises(InputError, match="command must be a list"):
        run(detectors=dict(a=program("") | dict(command="run {input} {output}")))


def test_saved_results_are_scored_until_their_images_change(run):
    outside = dict(
        upscalers=dict(bicubic=dict(type="Results", folder="up/{dataset}")),
        detectors=dict(red=dict(type="Results", folder="maps/{dataset}/{upscaler}")),
    )

    def produce(source, target, work):
        for path in Path("work/images/photos", source).iterdir():
            save(Path(target, path.name), work(read_frame(path)))

    assert len(run(**outside).plan.missing) == 2  # but it has saved their inputs
    produce("reduced", "up/photos", lambda pixels: enlarge(pixels, 4))
    run(**outside)
    for name in ("original", "bicubic"):
        produce(name, f"maps/photos/{name}", lambda pixels: pixels[..., 0])
    assert run(**outside).rows() == run(work_dir="inside").rows()

    produce("reduced", "up/photos", lambda pixels: enlarge(pixels, 4) // 2)
    for _ in range(2):
        ((cell, cause),) = run(**outside).failures.items()
        assert cell == ("photos", "bicubic", "red") and "has changed" in cause
    produce("bicubic", "maps/photos/bicubic", lambda pixels: pixels[..., 0])
    assert not run(**outside).problems()
