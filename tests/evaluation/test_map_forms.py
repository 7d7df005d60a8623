"""Maps score the same wherever they lie and however they are encoded."""

import json

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from mmvcod.errors import InputError
from mmvcod.evaluation import score_frame
from tests.data.test_layouts import assert_clean_scores, prediction, write
from tests.evaluation.test_folders import score
from tests.helpers import blob, grey, save
from tests.media.test_masks import channels, paletted, two_objects


def score_one(tmp_path, pixels, **options):
    save(tmp_path / "gt/a.png", grey(blob(3)))
    save(tmp_path / "pred/a.png", pixels, **options)
    return score(tmp_path).overall.vector


@pytest.mark.parametrize("folder", ["Imgs", "frames"])
def test_maps_in_a_folder_named_for_frames(folder, tmp_path):
    write(tmp_path, None, "{s}/{n}.png", f"MoCA-Mask-TE/{{s}}/{folder}/{{n}}.png")
    assert_clean_scores(tmp_path)


@pytest.mark.parametrize(
    "encode",
    [
        lambda m: two_objects(m, 1, 3),
        lambda m: paletted(two_objects(m, 1, 2), [[0] * 3, [128, 0, 0], [0, 128, 0]]),
        lambda m: channels(two_objects(m, 255, 0), 0, two_objects(m, 0, 64)),
    ],
    ids=["0 to 3", "palette", "colours"],
)
def test_every_object_of_a_label_map_is_foreground(encode, tmp_path):
    expected = score_frame(grey(blob(3)), blob(3)).vector
    np.testing.assert_array_equal(score_one(tmp_path, encode(blob(3))), expected)


@pytest.mark.parametrize(
    "encode",
    [
        lambda p: channels(0, 0, 0, p),
        lambda p: channels(255, 255, 255, p),
        lambda p: channels(255, 0, 0, p),
        lambda p: channels(255, p),
    ],
    ids=["black", "white", "red", "grey and alpha"],
)
def test_a_map_held_in_alpha(encode, tmp_path):
    expected = score_frame(prediction(3), blob(3)).vector
    np.testing.assert_array_equal(score_one(tmp_path, encode(prediction(3))), expected)


def test_a_map_is_turned_as_its_tag_says(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    found = score_one(tmp_path, prediction(3)[::-1, ::-1], exif=exif)
    np.testing.assert_array_equal(found, score_frame(prediction(3), blob(3)).vector)


@pytest.mark.parametrize(
    "faint", [prediction(3) // 30, cv2.blur(grey(blob(3)), (7, 7)) // 80]
)
def test_a_faint_map_is_no_label_map(faint, tmp_path):
    expected = score_frame(faint, blob(3)).vector
    np.testing.assert_array_equal(score_one(tmp_path, faint), expected)


def test_a_heat_map_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.png: is a colour picture"):
        score_one(tmp_path, cv2.applyColorMap(prediction(3), cv2.COLORMAP_JET))


def test_false_alarms_and_misses_are_counted_before_the_stretch(tmp_path):
    nothing = np.zeros((24, 32), bool)
    frames = [(nothing, 1), (nothing, 127), (nothing, 128), (nothing, 0)]
    frames += [(blob(0), 200), (blob(0), 100), (blob(0), 255)]
    for n, (truth, level) in enumerate(frames):
        save(tmp_path / f"gt/fox/{n}.png", grey(truth))
        save(tmp_path / f"pred/fox/{n}.png", blob(0) * np.uint8(level))
    record = score(tmp_path).to_dict()
    assert (record["false_alarms"], record["misses"]) == (1 / 4, 1 / 3)


def test_the_newer_of_two_results_for_one_input_is_scored(tmp_path):
    save(tmp_path / "gt/fox/0.png", grey(blob(0)))
    for updated, (name, seen) in enumerate([("fox", ~blob(0)), ("fox-2", blob(0))]):
        save(tmp_path / f"pred/{name}/masks/0.png", grey(seen))
        record = dict(format_version=1, source="/fox", settings={}, updated=updated)
        (tmp_path / f"pred/{name}/run.json").write_text(json.dumps(record))
    assert score(tmp_path).overall["mae"] == 0
