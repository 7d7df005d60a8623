import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from mmvcod.apis import VCODInferencer
from mmvcod.cli.main import main
from mmvcod.errors import InputError
from mmvcod.evaluation import score_frame
from mmvcod.inference.loading import load_model
from mmvcod.media.images import read_frame, read_map
from mmvcod.media.video_writer import video_writer
from mmvcod.sr.cache import Cache
from mmvcod.sr.detectors import ModelDetector
from mmvcod.sr.measures import fidelity
from mmvcod.sr.methods import DETECTORS, GridPosition
from mmvcod.sr.report import save_report
from mmvcod.sr.resize import enlarge, reduce
from tests.helpers import blob, grey, save
from tests.sr.conftest import SHAPE, write_scene
from tests.sr.weights import edsr

NAMES = ("ant", "bee", "cod")


@pytest.mark.parametrize(("scale", "channel"), [(4, "y"), (3, "rgb")])
def test_a_cell_is_the_steps_done_by_hand(run, scale, channel):
    quality, errors = [], []
    for seed, name in enumerate(NAMES):
        original = read_frame(f"photos/Imgs/{name}.png")
        restored = enlarge(reduce(original, scale), scale)[: SHAPE[0], : SHAPE[1]]
        quality.append(fidelity(original, restored, channel, scale))
        mask = blob(seed, SHAPE)
        errors.append(
            [score_frame(x[..., 0], mask)["mae"] for x in (original, restored)]
        )
    before, after = np.mean(errors, 0)

    run(scale=2)  # whose results must not be reused
    row = run(scale=scale, channel=channel).row("photos", "bicubic", "red")
    assert [row["PSNR"], row["SSIM"]] == pytest.approx(np.mean(quality, 0))
    assert [row["mae"], row["DM"]] == pytest.approx([after, 100 * (after / before - 1)])


def test_only_what_changed_runs_again(run, seen):
    def ran(**changes):
        seen.clear()
        assert not run(**changes).problems()
        return [upscaler for upscaler, _ in seen]

    everything = ["original"] * 3 + ["bicubic"] * 3
    assert ran() == everything
    assert ran() == ran(channel="rgb") == []
    two = dict(red=dict(type="Channel"), blue=dict(type="Channel", index=2))
    assert ran(detectors=two) == everything

    network = dict(net=dict(type="Checkpoint", weights="edsr.pt"))
    for seed, expected in ((0, ["net"] * 3), (0, []), (1, ["net"] * 3)):
        torch.save(edsr(seed=seed), "edsr.pt")
        assert ran(upscalers=network) == expected

    before = run().rows()
    save(Path("photos/GT/ant.png"), grey(blob(9, SHAPE)))
    shutil.rmtree("work/images")
    assert ran() == []
    assert run().rows() != before
    write_scene(Path("photos"), "ant", 7)
    assert ran() == everything


def test_an_interrupted_study_goes_on(run, seen):
    DETECTORS.get("Channel").stop_at = 4
    with pytest.raises(KeyboardInterrupt):
        run()
    DETECTORS.get("Channel").stop_at = None
    resumed = run().rows()
    assert seen == [(u, name) for u in ("original", "bicubic") for name in NAMES]
    assert resumed == run(work_dir="fresh").rows()


def test_videos_keep_their_context_and_protocol(run, seen):
    for index in range(5):
        write_scene(Path("clips/owl"), str(index), index, labelled=index != 1)
    with video_writer(Path("clips/yak.mp4")) as video:
        for index in range(3):
            video.write(np.dstack([grey(blob(index, (40, 48)))] * 3), index, 1)
            save(Path(f"clips/yak/GT/{index}.png"), grey(blob(index, (40, 48))))
    findings = run(datasets=dict(clips=dict(root="clips", protocol="moca")))
    assert [stem for u, stem in seen if u == "bicubic"] == [*"01234", *"012"]
    maps = Path("work/maps/clips/original/red")
    assert sorted(p.stem for p in maps.rglob("*.png")) == ["0", "0", "2"]
    assert np.array_equal(read_map(maps / "yak/0.png") > 127, blob(0, (40, 48)))
    assert findings.row("clips", "bicubic", "red")["flicker"] is not None


def test_failed_cells_are_reported_and_the_others_finish(run):
    torch.save(edsr(steps=(2,)), "x2.pt")
    Path("typo.py").write_text("model = dict(")
    write_scene(Path("torn"), "ant", 0)
    Path("torn/Imgs/ant.png").write_bytes(b"torn")
    findings = run(
        datasets=dict(torn=dict(root="torn"), photos=dict(root="photos")),
        upscalers=dict(
            x2=dict(type="Checkpoint", weights="x2.pt"),
            gone=dict(type="Checkpoint", weights="gone.pt"),
            bicubic=dict(type="Bicubic"),
        ),
        detectors=dict(
            typo=dict(type="Model", weights="x2.pt", config="typo.py"),
            bad=dict(type="Channel", index=3),
            red=dict(type="Channel"),
        ),
    )
    assert set(findings.scores) == {
        ("photos", u, "red") for u in ("original", "bicubic")
    }
    for cell, cause in {
        ("torn", "bicubic", "red"): "ant.png: cannot be read",
        ("photos", "x2", "red"): "enlarges x2",
        ("photos", "gone", "red"): "missing",
        ("photos", "bicubic", "bad"): "IndexError",
    }.items():
        assert cause in findings.row(*cell)["error"]
    assert "typo.py, line 1" in findings.plan.missing[-1]
    save_report(findings)
    assert "Missing: upscaler gone: no gone.pt" in Path("work/report.html").read_text()


def test_the_report_stands_alone_and_names_stay_text(run):
    write_scene(Path("photos"), "b<script>", 4)
    findings = run(detectors={"=a&b $_$": dict(type="Channel")})
    save_report(findings)
    page = Path("work/report.html").read_text()
    assert "b&lt;script&gt;" in page and "<script>" not in page
    assert "=a&amp;b $_$" in page and "Y channel" in page and "border of 4" in page
    assert set(re.findall(r'(?:src|href)="([^,"]*)', page)) == {"data:image/png;base64"}
    last = findings.rows()[-1]
    assert f"<td>{last['Avg_D']:.3f}</td><td>{last['DM']:.3f}</td>" in page
    with Path("work/results.csv").open() as file:
        *_, row = csv.DictReader(file)
    assert (row["detector"], float(row["DM"])) == ("'=a&b $_$", last["DM"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (dict(work_dir="photos/study"), "overlaps the input"),
        (dict(work_dir="mine"), "not empty and holds no study"),
        (dict(work_dir="newer"), "newer mmvcod"),
        (dict(scale=5), "2, 3 or 4"),
        (dict(channel="cb"), "y or rgb"),
        (dict(datasets=["photos"]), "must look like"),
        (dict(datasets=dict(a=dict(path="photos"))), "dataset a: takes root"),
        (dict(upscalers={"../up": dict(type="Bicubic")}), "cannot name a folder"),
        (dict(upscalers=dict(Original=dict(type="Bicubic"))), "cannot name a folder"),
        (dict(upscalers=dict(a=dict(type="EDSR"))), "type must be one of Bicubic"),
        (dict(detectors=dict(a=dict(type="Model"))), "detector a: .*'weights'"),
        (dict(detectors=dict(a=dict(type="Results", folder="r"))), "folder of its own"),
    ],
)
def test_bad_configs_are_refused(run, changes, cause):
    for name in ("mine", "newer"):
        Path(name, "images").mkdir(parents=True)
    Path("newer/.mmvcod-study").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match=cause):
        run(**changes)


def test_two_studies_do_not_share_a_folder(run):
    with (
        Cache(Path("work")).claimed(),
        pytest.raises(InputError, match=r"sr study.*writing"),
    ):
        run()


def test_the_papers_grid_lists_all_that_is_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["sr", "study", "sr/paper.py", "--check"]) == 1
    kinds = [line.split()[1] for line in capsys.readouterr().out.splitlines()]
    assert (
        kinds == ["dataset"] * 4 + ["upscaler"] * 5 + ["detector"] * 10
    )  # UR-COD lacks two
    assert main(["sr", "study", "sr/paper.py"]) == 1
    assert not list(tmp_path.iterdir())


def test_a_models_key_follows_its_settings(checkpoint):
    place = GridPosition("clips", "original", 4)
    auto, exact = ModelDetector(checkpoint, precision="auto"), ModelDetector(checkpoint)
    same = auto.inferencer.precision == "fp32"
    assert (auto.key(place) == exact.key(place)) == same
    others = (
        ModelDetector(checkpoint, stills=True),
        ModelDetector(checkpoint, overlap=4),
    )
    assert len({model.key(place) for model in (exact, *others)}) == 3


def test_the_small_study_runs_a_checkpoint(checkpoint, clips_root, tmp_path):
    root, weights = clips_root / "test/owl_1.2", tmp_path / "model.pth"
    words = ["sr", "study", "sr/demo.py", "--work-dir", str(tmp_path / "work")]
    words += ["--cfg-options", f"datasets.demo.root={root}", "upscalers.nearest=None"]
    words += ["datasets.demo.protocol=video", f"detectors.demo.weights={weights}"]
    model = load_model(weights=checkpoint)
    for _ in range(2):  # the second time with other weights in the same file
        model.model.decode_head.conv_seg.bias.data += 1
        model.save(weights)
        assert main(words) == 0
        maps = sorted((tmp_path / "work/maps/demo/original/demo").iterdir())
        results = VCODInferencer(weights=weights, precision="fp32").stream(root)
        for path, result in zip(maps, results, strict=True):
            saved, plain = read_map(path), result.probability.astype(int)
            assert (saved.min(), saved.max()) == (0, 255)
            # It was stretched before rounding, so it has more levels than predict's.
            assert len(np.unique(saved)) > len(np.unique(plain))
            shrunk = plain.min() + saved / 255 * np.ptp(plain)
            assert np.abs(shrunk - plain).max() < 1.5
    record = json.loads((tmp_path / "work/results.json").read_text())
    assert [cell["detector"] for cell in record["cells"]] == ["", "demo", "demo"]
