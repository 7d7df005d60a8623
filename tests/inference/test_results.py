"""Results belong to their content, and a rerun computes and destroys nothing more."""

import os
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from mmvcod.apis import VCODInferencer
from mmvcod.data.results_records import current_results
from mmvcod.errors import InputError
from mmvcod.media.images import read_frame, read_map
from mmvcod.media.records import claim_folder
from tests import videos
from tests.cards import animal, camera_exif, summary, table, write_burst
from tests.helpers import save
from tests.inference.test_prediction import RunningMaximum, masks, numbers
from tests.media.test_video import noisy_frames

BLACK = np.zeros((64, 112, 3), np.uint8)


def computed(outcomes):
    assert [outcome.error for outcome in outcomes] == [None] * len(outcomes)
    return sum(outcome.computed for outcome in outcomes)


def write_photos(folder, **numbers):
    for name, number in numbers.items():
        save(folder / f"{name}.png", videos.numbered(number))


def shown(folder):
    with av.open(folder / "overlay.mp4") as file:
        return [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]


def by_name(folder):
    return {p.stem: videos.number_in(read_map(p)) for p in folder.glob("masks/*.png")}


def test_photos_are_deleted_renamed_and_added_at_no_other_cost(mirror, tmp_path):
    card, out = tmp_path / "card", tmp_path / "out"
    write_photos(card, ant=1, bee=2, cod=3, doe=4)
    assert computed(mirror(card, out)) == 4

    (card / "bee.png").unlink()
    assert computed(mirror(card, out)) == computed(mirror(card, out)) == 0
    assert by_name(out / "card") == dict(ant=1, cod=3, doe=4)

    for old, new in (("ant", "swap"), ("doe", "ant"), ("swap", "doe"), ("cod", "eel")):
        (card / f"{old}.png").rename(card / f"{new}.png")
    write_photos(card, bat=9)
    assert computed(mirror(card, out)) == 1
    expected = dict(ant=4, bat=9, doe=1, eel=3)
    assert by_name(out / "card") == expected
    overlays = {p.stem: read_frame(p) for p in (out / "card/overlays").iterdir()}
    assert {name: videos.number_in(each) for name, each in overlays.items()} == expected
    assert list(map(videos.number_in, shown(out / "card"))) == [4, 9, 1, 3]
    assert list(summary(out)) == [f"{name}.png" for name in expected]
    assert not (out / "card-2").exists()


def test_adding_a_burst_reads_no_other_photo(mirror, streams, tmp_path, monkeypatch):
    from mmvcod.data import footage

    card, out = tmp_path / "card", tmp_path / "out"
    for day in (1, 2, 4):
        write_burst(card, [10 * day] * 3, f"2022-06-0{day}T05:00:00", 10 * day)
    mirror(card, out)
    new = write_burst(card, [30, 30], "2022-06-03T05:00:00", 30)
    read, decode = set(), footage.read_halved
    monkeypatch.setattr(
        footage, "read_halved", lambda p, s: read.add(p) or decode(p, s)
    )
    assert computed(mirror(card, out)) == 2
    assert (streams, read) == ([3, 3, 3, 2], set(new))
    places = [int(np.argmax(frame[28, :, 1] > 150)) for frame in shown(out / "card")]
    assert places == pytest.approx([10] * 3 + [20] * 3 + [30] * 2 + [40] * 3, abs=2)


def test_a_photo_whose_tags_were_edited_keeps_its_results(mirror, tmp_path):
    (photo,) = write_burst(tmp_path / "card", [10], "2022-06-01T05:00:00")
    mirror(tmp_path / "card", tmp_path / "out")
    save(photo, animal(10), exif=camera_exif("2022:06:01 06:00:00"))
    assert computed(mirror(tmp_path / "card", tmp_path / "out")) == 0
    assert summary(tmp_path / "out")[photo.name]["captured"] == "2022-06-01T06:00:00"


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("form", ["video", "damaged video", "frames"])
def test_two_cards_at_one_path_keep_their_own_results(
    form, overwrite, mirror, tmp_path
):
    out = tmp_path / "out"

    def insert(number):
        frames = [BLACK] * 12 + [videos.numbered(number)] * 6
        if form == "frames":
            paths = [save(tmp_path / f"fox/{n}.png", f) for n, f in enumerate(frames)]
        else:
            paths = [videos.write(tmp_path / "fox.avi", frames, "rawvideo", "bgr24")]
            if form == "damaged video":
                paths[0].write_bytes(paths[0].read_bytes()[: -5 * BLACK.size])
        for path in paths:
            os.utime(path, (9e8, 9e8))
        return paths[0].parent if form == "frames" else paths[0]

    for number, name in ((1, "fox"), (2, "fox-2"), (1, "fox")):
        (outcome,) = mirror(insert(number), out, overwrite=overwrite)
        assert outcome.folder == out / name
        assert current_results(out / "fox/masks") == out / name / "masks"
    for number, name in ((1, "fox"), (2, "fox-2")):
        (mask,) = (out / name).glob("masks/*12.png")
        assert videos.number_in(read_map(mask)) == number
    assert table(out / "earlier/1/events.csv")[0]["results"] == "fox"


def test_of_two_inputs_with_one_name_eval_takes_its_own(mirror, tmp_path):
    for number, site in enumerate("ab"):
        write_photos(tmp_path / site / "fox", ant=number)
        mirror(tmp_path / site / "fox", tmp_path / "out")
    found = tmp_path / "out/fox/masks"
    assert current_results(found, tmp_path / "b/fox") == tmp_path / "out/fox-2/masks"
    with pytest.raises(InputError, match="different inputs named fox"):
        current_results(found)


def test_a_renamed_card_or_video_is_not_computed_again(mirror, tmp_path):
    out = tmp_path / "out"
    write_photos(tmp_path / "old", ant=1, bee=2)
    write_photos(tmp_path / "old/site", cod=3)
    videos.write(tmp_path / "old/a.mp4", [videos.numbered(5)] * 3)
    assert computed(mirror(tmp_path / "old", out)) == 6
    new = (tmp_path / "old").rename(tmp_path / "new")
    (new / "a.mp4").rename(new / "b.mp4")
    assert computed(mirror(new, out)) == 0
    assert [numbers(out / name) for name in ("new", "site", "b")] == [
        [1, 2],
        [3],
        [5] * 3,
    ]


def test_a_copy_of_some_photos_takes_nothing_from_the_cards_results(mirror, tmp_path):
    write_photos(tmp_path / "card/site", ant=1, bee=2)
    mirror(tmp_path / "card", tmp_path / "out")
    write_photos(tmp_path / "best/site", bee=2)
    assert computed(mirror(tmp_path / "best", tmp_path / "out")) == 0
    assert numbers(tmp_path / "out/site") == [1, 2]


@pytest.mark.parametrize("lost", [0, 7])
def test_restoring_a_mask_keeps_a_persons_edits_and_files(lost, mirror, tmp_path):
    path = videos.write(tmp_path / "a.mp4", map(videos.numbered, range(12)))
    (outcome,) = mirror(path, tmp_path / "out")
    folder = outcome.folder / "masks"
    save(folder / "000009.png", videos.numbered(99)[..., 0])
    (folder / "notes.txt").write_text("mine")
    (folder / f"{lost:06d}.png").unlink()
    assert computed(mirror(path, tmp_path / "out")) == 1
    assert sorted(by_name(outcome.folder).values()) == [*range(9), 10, 11, 99]

    assert computed(mirror(path, tmp_path / "out", overwrite=True)) == 12
    assert videos.number_in(read_map(outcome.folder / "edited/000009.png")) == 99
    assert (folder / "notes.txt").read_text() == "mine"


def test_masks_restored_after_a_scene_cut_are_those_of_an_unbroken_run(
    mirror, tmp_path
):
    model = VCODInferencer(weights=RELEASED / "mirror.ckpt", refiner=RunningMaximum())
    scenes = [
        np.kron(animal(None, seed, (16, 28)), np.ones((4, 4, 1), "u1")) * 4
        for seed in (1, 2)
    ]
    for at in range(70):
        frame = scenes[at >= 7].copy()
        frame[:8, at : at + 8] = 255
        save(tmp_path / f"fox/{at:02d}.png", frame)
    (outcome,) = model(tmp_path / "fox", tmp_path / "out")
    whole = masks(outcome.folder)
    for lost in (46, 49):
        (outcome.folder / f"masks/{lost}.png").unlink()
        assert computed(model(tmp_path / "fox", tmp_path / "out")) == 1
    np.testing.assert_array_equal(masks(outcome.folder), whole)


def test_a_grown_frame_folder_ends_like_one_run_whole(checkpoint, tmp_path):
    model, frames = VCODInferencer(weights=checkpoint), noisy_frames(31)
    for length in (28, 31):
        for at in range(length):
            save(tmp_path / f"fox/{at:02d}.png", frames[at])
        (grown,) = model(tmp_path / "fox", tmp_path / "out")
    (whole,) = model(tmp_path / "fox", tmp_path / "whole")
    assert grown.computed == 3 + model.reach
    np.testing.assert_array_equal(masks(grown.folder), masks(whole.folder))


def test_no_clip_reaches_across_a_gap_in_the_numbering(mirror, streams, tmp_path):
    for number in (1, 2, 3, 4, 40, 41, 42):
        save(tmp_path / f"fox/{number}.png", videos.numbered(number))
    (outcome,) = mirror(tmp_path / "fox", tmp_path / "out")
    assert (streams, outcome.read_as) == ([4, 3], "7 frames in 2 sequences")


def test_a_second_run_on_one_folder_is_refused(mirror, tmp_path):
    write_photos(tmp_path / "card", ant=1)
    with claim_folder(tmp_path / "out", "predict"):
        with pytest.raises(InputError, match="is writing there"):
            mirror(tmp_path / "card", tmp_path / "out")
        assert not list(tmp_path.glob("out/[!.]*"))


def test_large_frames_are_halved_and_masks_keep_their_size(
    mirror, tmp_path, monkeypatch
):
    frame = videos.numbered(5, (130, 228))
    videos.write(tmp_path / "in/a.mp4", [frame], rotation=90)
    save(tmp_path / "in/b/b.jpg", frame)
    monkeypatch.setattr(mirror, "needed_side", 100, raising=False)
    for outcome in mirror(tmp_path / "in", tmp_path / "out"):
        assert masks(outcome.folder)[0].shape == (130, 228)
        assert numbers(outcome.folder) == [5]
        assert shown(outcome.folder)[0].shape[1] == 114


RELEASED = Path(__file__).parent / "released"  # written by release 0.1.0 itself


@pytest.fixture(scope="module")
def released_model():
    return VCODInferencer(weights=RELEASED / "mirror.ckpt", precision="fp32")


@pytest.mark.parametrize("moved", [False, True])
def test_results_of_the_first_release_are_taken_up(moved, released_model, tmp_path):
    root = Path(shutil.copytree(RELEASED, tmp_path / "copy"))
    out = root / "results"
    for record in () if moved else out.glob("*/run.json"):
        record.write_text(record.read_text().replace('"/card', f'"{root}/card'))
    before = {path: path.read_bytes() for path in out.glob("*/masks/*")}
    frames = (out / "fox/frames.csv").read_text()
    assert current_results(out / "fox/masks") == out / "fox/masks"

    assert computed(released_model(root / "card", out)) == 0
    assert {path: path.read_bytes() for path in out.glob("*/masks/*")} == before
    assert (out / "fox/frames.csv").read_text() == frames
    assert [row["present"] for row in summary(out).values()] == ["1"] * 6

    assert computed(released_model(root / "card", out, overwrite=True)) == 9
    assert not list(out.glob("*/edited"))


def test_a_stopped_run_of_the_first_release_goes_on(released_model, tmp_path):
    root = Path(shutil.copytree(RELEASED, tmp_path / "copy"))
    for name in ("fox", "owl"):
        record, journal = (
            root / "results" / name / f for f in ("run.json", ".journal")
        )
        record.write_text(
            record.read_text().replace('"finished": true', '"finished": false')
        )
        journal.write_text("".join(journal.read_text().splitlines(True)[:2]))
    computed(released_model(root / "card", root / "results"))
    assert numbers(root / "results/fox") == [0, 1, 2, 3]
    assert numbers(root / "results/owl") == [8, 9, 10]
    assert not list(root.glob("results/*-2"))
