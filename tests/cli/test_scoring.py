import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from mmvcod.apis import test_model
from mmvcod.cli.main import main
from mmvcod.evaluation import SCORE_KEYS
from tests.helpers import grey, save, small_config, write_sequence


def run(*arguments):
    return main([str(argument) for argument in arguments])


def test_eval_and_check_never_import_torch(clips_root):
    data = clips_root / "test" / "yak"
    code = (
        "import sys; from mmvcod.cli.main import main;"
        f"assert main(['eval', r'{data}/GT', r'{data}']) == 0;"
        f"assert main(['data', 'check', r'{data}']) == 0;"
        "assert not {'torch', 'mmengine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("protocol", ["video", "moca"])
def test_eval_agrees_with_the_test_tool(protocol, clips_root, checkpoint, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_evaluator.protocol = protocol
    metrics = test_model(cfg, checkpoint, out_dir=tmp_path / "maps")
    options = "--protocol", protocol, "--json", tmp_path / "a.json"
    assert run("eval", tmp_path / "maps", clips_root, *options) == 0
    record = json.loads((tmp_path / "a.json").read_text())
    assert (record["protocol"], record["frames"]) == (protocol, metrics["cod/frames"])
    assert list(record["sequences"]) == ["owl_1.2", "sea slug", "yak"]
    for key in SCORE_KEYS:
        assert record["overall"][key] == pytest.approx(metrics[f"cod/{key}"], abs=1e-12)


def test_compare_runs_a_checkpoint_beside_other_maps(clips_root, checkpoint, tmp_path):
    write_sequence(tmp_path / "other" / "=fox$_$", 6)
    for name, root in (("A", clips_root / "test"), ("B", tmp_path / "other")):
        for masks in root.glob("*/GT"):
            shutil.copytree(masks, tmp_path / "oracle" / name / masks.parent.name)
    (tmp_path / "attributes.csv").write_text("sequence,Occ\nyak,1\n")
    out = tmp_path / "out"
    status = run(
        *("compare", "--out", out, "--by-sequence"),
        *("--data", "A", clips_root, f"attributes={tmp_path}/attributes.csv"),
        *("--data", "B", tmp_path / "other", "split=all", "protocol=moca"),
        *("--model", "ours", "vcod/demo.py", checkpoint),
        *("--maps", "oracle", tmp_path / "oracle"),
    )
    assert status == 0
    with (out / "scores.csv").open() as file:
        rows = {
            (row["method"], row["dataset"], row["level"], row["name"]): row
            for row in csv.DictReader(file)
        }
    direct = test_model(small_config(clips_root, tmp_path), checkpoint)
    ours = rows["ours", "A", "overall", ""]
    assert float(ours["sm"]) == pytest.approx(direct["cod/sm"], abs=1e-4)
    assert rows["oracle", "B", "sequence", "'=fox$_$"]["frames"] == "4"
    assert (
        rows["ours", "A", "attribute", "Occ"]["sm"]
        == rows["ours", "A", "sequence", "yak"]["sm"]
    )
    assert "| oracle | **1.000** |" in (out / "scores.md").read_text()
    assert r"=fox\$\_\$" in (out / "scores.tex").read_text()
    assert (out / "curves.png").stat().st_size and (out / "sheet.png").stat().st_size


def test_data_check_lists_every_kind_of_fault(tmp_path, capsys):
    root = tmp_path / "YUV20K"
    write_sequence(root / "fox", 8)
    assert run("data", "check", root) == 0
    assert "YUV20K has 24295 masks; found 8" in capsys.readouterr().out

    (root / "fox/Imgs/00000.png").unlink()
    (root / "fox/GT/00001.png").unlink()
    (root / "fox/Imgs/00002.png").write_bytes(b"")
    save(root / "fox/GT/00003.png", np.zeros((24, 32), np.uint8))
    save(root / "fox/GT/00004.png", grey(np.ones((5, 7), bool)))
    assert run("data", "check", root) == 1
    lines = capsys.readouterr().out.replace(f"{root}/fox/", "").splitlines()
    assert [line.split(".png")[0] for line in lines[:5]] == [
        "unpaired: GT/00000",
        "unpaired: Imgs/00001",
        "unreadable: Imgs/00002",
        "empty: GT/00003",
        "size: GT/00004",
    ]
