import json

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from mmvcod.apis import VCODInferencer, test_model
from mmvcod.cli.main import main
from mmvcod.evaluation import score_folder
from mmvcod.inference.results.folder import ResultsFolder
from mmvcod.media.images import read_frame, read_map
from mmvcod.sr import load_upscaler
from tests import videos
from tests.cards import table
from tests.helpers import save, small_config
from tests.media.test_video import noisy_frames


def masks(folder):
    return [read_map(path) for path in sorted((folder / "masks").iterdir())]


def numbers(folder):
    return [videos.number_in(mask) for mask in masks(folder)]


def overlay_times(folder):
    with av.open(folder / "overlay.mp4") as file:
        stream = file.streams.video[0]
        codec = stream.codec_context
        assert (codec.codec.canonical_name, codec.format.name) == ("h264", "yuv420p")
        return [frame.time for frame in file.decode(stream)]


@pytest.mark.parametrize("form", videos.FORMS)
def test_a_mask_for_each_shown_frame_upright_and_in_order(form, mirror, tmp_path):
    path, shown = videos.write_form(tmp_path, form)
    (outcome,) = mirror(path, tmp_path / "out")
    assert (outcome.error, outcome.folder) == (None, tmp_path / "out" / path.stem)
    assert numbers(outcome.folder) == shown
    assert masks(outcome.folder)[0].shape == videos.FORMS[form].get("shape", (64, 112))

    times = np.divide(
        videos.UNEVEN if "variable" in form else 40 * np.arange(len(shown)), 1000
    )
    written = [float(row["time"]) for row in table(outcome.folder / "frames.csv")]
    assert written == pytest.approx(times, abs=1e-3)
    assert overlay_times(outcome.folder) == pytest.approx(times, abs=1e-3)


def test_time_range_step_and_spans(mirror, tmp_path):
    frames = [
        videos.numbered(n) // (1 if 14 <= n < 20 or n >= 26 else 4) for n in range(50)
    ]
    path = videos.write(tmp_path / "a.mp4", frames)
    (outcome,) = mirror(path, tmp_path / "out", start=0.4, end=1.2, step=2)
    rows = table(outcome.folder / "frames.csv")
    assert [int(row["frame"]) for row in rows] == list(range(10, 30, 2))
    assert "".join(row["present"] for row in rows) == "0011100011"
    assert overlay_times(outcome.folder) == pytest.approx(0.08 * np.arange(10))
    spans = [list(row.values())[:4] for row in table(outcome.folder / "spans.csv")]
    assert spans == [["0.56", "0.8", "14", "18"], ["1.04", "1.2", "26", "28"]]


def test_a_folder_of_everything(mirror, tmp_path):
    root = tmp_path / "card"
    for number, name in enumerate(["a/clip.mp4", "a/clip.mkv", "b/clip.mp4"]):
        videos.write(root / name, [videos.numbered(number)])
    for n in (2, 10, 1):
        save(root / f"fox/Imgs/f{n}.png", videos.numbered(n))
        save(root / f"fox/GT/f{n}.png", videos.numbered(0))
    exif = Image.Exif()
    exif[0x0112] = 6
    save(root / "photos/owl.jpg", np.rot90(videos.numbered(7)), exif=exif)
    save(root / "photos/owl.png", videos.numbered(8, (90, 70)))

    for computed in (8, 0):  # results inside the input folder are not input
        outcomes = mirror(root, root / "out")
        assert sum(outcome.computed for outcome in outcomes) == computed
        found = {
            str(o.folder.relative_to(root / "out")): numbers(o.folder) for o in outcomes
        }
        assert found == {
            **{"a/clip": [1], "a/clip-2": [0], "b/clip": [2]},
            **{"fox": [1, 10, 2], "photos": [7, 8]},
        }
    order = [row["mask"] for row in table(root / "out/fox/frames.csv")]
    assert order == ["masks/f1.png", "masks/f2.png", "masks/f10.png"]


def test_new_footage_at_an_old_path_gets_a_new_folder(mirror, tmp_path):
    for number in (1, 2):
        mirror(
            videos.write(tmp_path / "IMG_1.mp4", [videos.numbered(number)] * number),
            tmp_path / "out",
        )
    assert numbers(tmp_path / "out/IMG_1") == [1]
    assert numbers(tmp_path / "out/IMG_1-2") == [2, 2]


class RunningMaximum:
    """A refiner whose maps depend on where its windows start."""

    window = 4

    def __call__(self, pairs):
        for position, (_, probability) in enumerate(pairs):
            if position % self.window == 0:
                highest = probability
            highest = np.maximum(highest, probability)
            yield highest

    def fingerprint(self):
        return "maximum"


@pytest.mark.parametrize(
    ("overlap", "stop", "refiner"),
    [
        (0, 3, None),
        (0, 23, None),
        (2, 22, None),
        (4, 19, None),
        (2, 23, RunningMaximum()),
    ],
)
def test_an_interrupted_run_ends_like_an_unbroken_one(
    overlap, stop, refiner, checkpoint, tmp_path, monkeypatch
):
    inferencer = VCODInferencer(weights=checkpoint, overlap=overlap, refiner=refiner)
    path = videos.write(tmp_path / "a.mp4", noisy_frames(27))
    (whole,) = inferencer(path, tmp_path / "whole")

    save_frame = ResultsFolder.save

    def interrupt(folder, frame, *rest):
        if frame.number == stop:
            raise KeyboardInterrupt
        return save_frame(folder, frame, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ResultsFolder, "save", interrupt)
        inferencer(path, tmp_path / "out")
    with (tmp_path / "out/a/.journal").open("a") as journal:
        journal.write('{"frame": ')  # as a kill leaves it
    (resumed,) = inferencer(path, tmp_path / "out")
    assert resumed.computed == 27 - stop
    np.testing.assert_array_equal(masks(resumed.folder), masks(whole.folder))
    for name in ("frames.csv", "spans.csv", "overlay.mp4"):
        assert (resumed.folder / name).read_bytes() == (
            whole.folder / name
        ).read_bytes()


def test_bad_inputs_are_named_and_the_rest_still_runs(checkpoint, tmp_path, capsys):
    (tmp_path / "notes.mp4").write_text("not a video")
    half = videos.write(tmp_path / "half.mkv", noisy_frames())
    whole = half.read_bytes()
    half.write_bytes(whole[: len(whole) // 2])
    good = videos.write(tmp_path / "good.mp4", noisy_frames(3))
    out = tmp_path / "out"
    options = ["--weights", str(checkpoint), "--out", str(out)]

    inputs = [tmp_path / "notes.mp4", tmp_path / "absent.mp4", half, good]
    assert main(["predict", *map(str, inputs), *options]) == 1
    errors = capsys.readouterr().err
    for message in (
        "notes.mp4: not a video",
        "absent.mp4: no such",
        "half.mkv: damaged",
    ):
        assert message in errors
    assert sorted(folder.name for folder in out.glob("*/") if folder.is_dir()) == [
        "good",
        "half",
    ]
    assert 15 < len(masks(out / "half")) == len(overlay_times(out / "half")) < 35

    first = (out / "half/masks/000000.png").stat().st_mtime_ns
    half.write_bytes(whole)
    assert main(["predict", str(half), *options]) == 0
    assert len(masks(out / "half")) == 60
    assert (out / "half/masks/000000.png").stat().st_mtime_ns == first


def test_another_models_results_are_never_mixed_in(mirror, checkpoint, tmp_path):
    path = videos.write(tmp_path / "a.mp4", noisy_frames(9))
    VCODInferencer(weights=checkpoint)(path, tmp_path / "out")
    before = masks(tmp_path / "out/a")
    (refused,) = mirror(path, tmp_path / "out")
    assert "another model" in refused.error
    np.testing.assert_array_equal(masks(tmp_path / "out/a"), before)
    mirror(path, tmp_path / "out", step=3, overwrite=True)
    assert numbers(tmp_path / "out/a") == [0, 3, 6]


def test_predict_differs_from_the_test_tool_only_by_the_stretch(
    clips_root, checkpoint, tmp_path
):
    inferencer, root = VCODInferencer(weights=checkpoint), clips_root / "test"
    for outcome in inferencer(root, tmp_path / "out"):
        assert json.loads((outcome.folder / "run.json").read_text())["finished"]
        files = sorted((root / outcome.folder.name / "Imgs").iterdir())
        results = inferencer.stream(map(read_frame, files), stretch=True)
        saved = masks(outcome.folder)
        for file, result, plain in zip(files, results, saved, strict=True):
            save(
                tmp_path / "maps" / outcome.folder.name / file.name, result.probability
            )
            unstretched = plain.min() + result.probability / 255 * np.ptp(plain)
            assert np.abs(unstretched - plain).max() <= 1.5  # three roundings
    metrics = test_model(small_config(clips_root, tmp_path), checkpoint)
    for key, value in score_folder(tmp_path / "maps", root).overall.items():
        assert value == pytest.approx(metrics[f"cod/{key}"], abs=1e-4)


def test_an_upscaler_feeds_the_model_and_masks_keep_their_size(checkpoint, tmp_path):
    frame = next(iter(noisy_frames(1)))[:24, :32]
    save(tmp_path / "small.png", frame)
    options = ["--weights", str(checkpoint), "--out", str(tmp_path / "out")]
    command = ["predict", str(tmp_path / "small.png"), *options]
    assert main([*command, "--upscale", "bicubic"]) == 0
    (large,) = VCODInferencer(weights=checkpoint).stream(
        [load_upscaler("bicubic")(frame)]
    )
    expected = cv2.resize(large.probability, (32, 24)).astype(int)
    assert np.abs(masks(tmp_path / "out/small")[0] - expected).mean() < 1
    assert main(command) == 1  # those masks are not the plain model's


def test_the_overlay_of_large_footage_is_full_hd(mirror, tmp_path):
    path = videos.write(tmp_path / "a.mp4", [np.zeros((240, 3840, 3), np.uint8)])
    (outcome,) = mirror(path, tmp_path / "out")
    assert masks(outcome.folder)[0].shape == (240, 3840)
    with av.open(outcome.folder / "overlay.mp4") as file:
        assert next(file.decode(video=0)).to_ndarray(format="gray").shape == (120, 1920)


def test_a_dataset_with_videos_inside_keeps_its_sequence_names(mirror, tmp_path):
    for name in ("fox", "owl"):
        for number in range(2):
            save(tmp_path / f"in/{name}/Imgs/{number}.png", videos.numbered(number))
        videos.write(tmp_path / f"in/{name}/review.mp4", [videos.numbered(0)])
    (tmp_path / "in/owl/annotation.json").write_text("{}")
    outcomes = mirror(tmp_path / "in", tmp_path / "out")
    folders = [
        each.folder.relative_to(tmp_path / "out").as_posix() for each in outcomes
    ]
    assert folders == ["fox", "owl", "fox/review"]
