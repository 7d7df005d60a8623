"""A benchmark is scored whole, a split never moves, and nothing is left out."""

import json

import numpy as np
import pytest

from mmvcod.cli.main import main
from mmvcod.data.layouts import find_sequences
from mmvcod.data.splits import select_split, units_of
from mmvcod.data.video_sequences import with_video_frames
from mmvcod.errors import InputError
from tests import videos
from tests.helpers import blob, grey, save, write_sequence

ANIMALS = ["ant", "bee", "cod", "doe", "eel", "fox", "gnu", "hen", "jay", "koi"]
IMAGE_NAMES = {
    "CAMO": "camourflage_{:05}",
    "COD10K": "COD10K-CAM-1-Aquatic-1-BatFish-{}",
    "CHAMELEON": "animal-{}",
    "NC4K": "{}",
}


def write_images(folder, pattern, count):
    for n in range(1, count + 1):
        for role in ("Imgs", "GT"):
            save(folder / role / f"{pattern.format(n)}.png", grey(blob(n, (8, 8))))


def write_sequences(root, names):
    for name in names:
        write_sequence(root / name, 1, shape=(8, 8))
    return root


def chosen(root, split):
    selection = select_split(find_sequences(root), root, split)
    return [unit.name for unit in units_of(selection.sequences)]


def check(root, capsys):
    return main(["data", "check", str(root)]), capsys.readouterr().out


@pytest.fixture
def repack(tmp_path):
    for name, pattern in IMAGE_NAMES.items():
        write_images(tmp_path / "TestDataset" / name, pattern, 10)
    return tmp_path / "TestDataset"


@pytest.mark.parametrize("name", ["CAMO", "COD10K"])
def test_compare_scores_one_set_of_the_repack_whole(name, repack, tmp_path):
    options = "--data", name, repack / name, "--maps", "truth", repack
    assert main(["compare", *map(str, options), "--json", f"{tmp_path}/a.json"]) == 0
    assert json.loads((tmp_path / "a.json").read_text())["frames"] == 10


def test_the_whole_repack_is_scored_set_by_set(repack, tmp_path):
    assert len(chosen(repack, "test")) == 40
    for mask in (repack / "NC4K/GT").iterdir():
        save(tmp_path / "maps/NC4K" / mask.name, grey(~blob(int(mask.stem), (8, 8))))
    for name in ("CAMO", "COD10K", "CHAMELEON"):
        (tmp_path / "maps" / name).symlink_to(repack / name / "GT")
    main(["eval", f"{tmp_path}/maps", str(repack), "--json", f"{tmp_path}/a.json"])
    results = json.loads((tmp_path / "a.json").read_text())["results"]
    errors = {result["dataset"]: result["overall"]["mae"] for result in results}
    assert errors == {"CAMO": 0, "CHAMELEON": 0, "COD10K": 0, "NC4K": 1}


def test_camos_250_images_are_its_test_set_in_any_folder(tmp_path):
    write_images(tmp_path / "download", IMAGE_NAMES["CAMO"], 250)
    assert len(chosen(tmp_path / "download", "test")) == 250


def test_a_second_sequence_of_one_name_moves_no_other(tmp_path):
    names = [f"{animal}_1" for animal in ANIMALS]
    write_sequences(tmp_path / "2023", names)
    before = {split: chosen(tmp_path, split) for split in ("train", "val", "test")}
    write_sequences(tmp_path / "2024", names)
    for split, part in before.items():
        expected = [f"{year}/{name}" for year in (2023, 2024) for name in part]
        assert chosen(tmp_path, split) == expected


def test_a_renamed_sequence_is_still_known_as_trained_on():
    from mmvcod.data.split_names import shared_names

    tested = ["2023/bee_1", "Sand_Cat", "test/0001", "honeybee_1"]
    trained = ["bee_1", "2023/sand cat", "train/0001"]
    assert shared_names(tested, trained) == tested[:2]


@pytest.mark.parametrize(
    "pattern",
    ["IMG_{:04}", "DSCF{:04}", "PICT{:04}", "RCNX{:04}", "GH01{:04}", "clip {}"],
)
def test_a_cameras_clips_are_scenes_of_their_own(pattern, tmp_path):
    names = [pattern.format(n) for n in range(10, 40)]
    write_sequences(tmp_path, [*names, *(f"{name}_2" for name in names[:8])])
    parts = [chosen(tmp_path, split) for split in ("train", "val", "test")]
    assert sum(map(len, parts)) == 38 and len(parts[0]) > 19
    for part in parts:  # the cuts of one clip stay together
        assert all((f"{name}_2" in part) == (name in part) for name in names[:8])


@pytest.mark.parametrize("pattern", ["animal-{:04}", "animal-{}"])
def test_frames_named_animal_are_not_chameleon(pattern, tmp_path):
    for name in ANIMALS:
        write_images(tmp_path / name, pattern, 3)
    assert chosen(tmp_path, "test") == ["doe", "fox", "jay"]


@pytest.mark.parametrize("folder", ["field_test", "test/birds", "night training"])
def test_a_root_that_only_sounds_like_a_split_is_divided(folder, tmp_path):
    root = write_sequences(tmp_path / folder, ANIMALS)
    assert chosen(root, "test") == ["doe", "fox", "jay"]
    assert len(chosen(root, "trainval")) == 7


@pytest.mark.parametrize(
    ("train", "test"), [("TrainDataset", "TestDataset"), ("field_train", "field_test")]
)
def test_a_splits_own_folder_serves_that_split_alone(train, test, tmp_path):
    for folder in (train, test):
        write_sequences(tmp_path / folder, ANIMALS)
    assert chosen(tmp_path / train, "trainval") == ANIMALS
    assert chosen(tmp_path / test, "test") == ANIMALS
    for folder, split in ((train, "test"), (test, "train"), (test, "val")):
        with pytest.raises(InputError, match=f"{split} split is empty"):
            chosen(tmp_path / folder, split)


def test_a_sequence_beside_the_splits_is_refused(tmp_path, capsys):
    write_sequences(tmp_path, ["train/ant", "train/bee", "test/cod", "doe"])
    status, text = check(tmp_path, capsys)
    assert status == 1 and "split: doe" in text
    for split in ("train", "test"):
        with pytest.raises(InputError, match=r"doe .* in none of them"):
            chosen(tmp_path, split)


def test_a_link_to_a_lost_sequence_is_refused(tmp_path, capsys):
    write_sequences(tmp_path, ANIMALS[:3])
    (tmp_path / "leopard_4.1").symlink_to(tmp_path / "unplugged")
    status, text = check(tmp_path, capsys)
    assert status == 1 and "leopard_4.1: links to" in text
    with pytest.raises(InputError, match=r"leopard_4\.1: links to"):
        find_sequences(tmp_path)


@pytest.mark.parametrize("numbers", [(1, 2, 3), (1, 6, 11)])
def test_a_videos_masks_numbered_from_1_are_found(numbers, tmp_path, capsys):
    videos.write(tmp_path / "fox.mp4", map(videos.numbered, range(12)))
    for number in numbers:
        save(tmp_path / f"fox/GT/{number:03}.png", videos.numbered(number - 1))
    status, text = check(tmp_path, capsys)
    assert status == 1 and "masks start at 1" in text
    with pytest.raises(InputError, match="masks start at 1"):
        with_video_frames(find_sequences(tmp_path)[0])


def test_check_names_a_folder_that_nothing_reads(tmp_path, capsys):
    write_sequences(tmp_path, ["ant"])
    save(tmp_path / "bee/pictures/0.png", np.zeros((8, 8), np.uint8))
    assert "bee/pictures: its name says neither" in check(tmp_path, capsys)[1]
