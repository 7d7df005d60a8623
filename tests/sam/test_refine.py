from itertools import product

import cv2
import numpy as np
import pytest

from mmvcod.annotation import Refiner
from mmvcod.cli.main import main
from mmvcod.media.images import read_map, resize_to, write_image
from mmvcod.media.regions import iou
from mmvcod.media.video_writer import video_writer
from mmvcod.sam.tracker import Tracker
from tests.helpers import grey, save
from tests.sam.scenes import BLUE, GREEN, RED, scene, square

pytestmark = pytest.mark.usefixtures("stand_in")

FOX = [square(2 * at, 4) for at in range(10)]
LEAF, NOTHING = square(44, 44), square(0, 0, 0)
FRAMES = [scene((fox, RED), (LEAF, GREEN)) for fox in FOX]


def refined(masks, frames=FRAMES):
    return [m > 127 for m in Refiner()(zip(frames, map(grey, masks), strict=True))]


def test_misses_slips_and_false_alarms_are_mended(stand_in):
    seen = FOX.copy()
    seen[2], seen[5], seen[7] = NOTHING, square(12, 7), square(4, 40)
    assert np.array_equal(refined(seen), FOX)
    assert stand_in.encoded == 10


def test_empty_maps_stay_empty_at_no_cost(stand_in):
    assert not np.any(list(Refiner()((frame, grey(NOTHING)) for frame in FRAMES)))
    assert stand_in.encoded == 0


def test_a_stray_detection_is_not_spread():
    seen = [NOTHING] * 9 + [LEAF]
    assert np.array_equal(refined(seen), seen)


def test_the_object_seen_most_wins_over_the_one_seen_first():
    result = refined([LEAF, *FOX[1:]])
    assert np.array_equal(result, [LEAF | FOX[0], *FOX[1:]])


@pytest.fixture
def followed(monkeypatch):
    """The position of each frame that a tracker is asked to follow."""
    positions, follow = [], Tracker.follow
    monkeypatch.setattr(
        Tracker, "follow", lambda self, at: positions.append(at) or follow(self, at)
    )
    return positions


def test_what_one_frame_alone_shows_beside_an_animal_is_not_tracked(followed):
    seen = [fox | (LEAF & (at == 4)) for at, fox in enumerate(FOX)]
    refined(seen)
    assert len(followed) == len(FOX) - 1


def test_tracks_of_passing_specks_are_given_up_early(followed):
    fox, specks = square(4, 4, 16), [square(9 * n, 44, 8) for n in range(7)]
    colours = [*product((0, 250), (0, 125, 250), [250]), GREEN]
    frames = [scene((fox, RED), *zip(specks, colours, strict=True))] * 20
    maps = (grey(fox) + grey(specks[at % 7]) // 5 * 3 for at in range(20))
    found = list(Refiner()(zip(frames, maps, strict=True)))
    assert len(followed) == 19 + 2 * 6
    assert np.array_equal(np.greater(found, 200), [fox] * 20)


def test_two_animals_are_both_kept():
    both = [fox | LEAF for fox in FOX]
    assert np.array_equal(refined([FOX[0], LEAF, *both[2:]]), both)


def test_the_map_stays_where_sam_has_lost_the_object():
    frames = FRAMES[:7] + [scene()] * 3
    maps = [cv2.blur(grey(fox), (5, 5)) for fox in FOX]
    result = list(Refiner()(zip(frames, maps, strict=True)))
    assert np.array_equal(result[7:], maps[7:])
    assert not np.array_equal(result[0], maps[0])


def test_windows_are_independent_and_read_one_at_a_time():
    refiner, taken = Refiner(), []
    refiner.window = 4
    pairs = [(FRAMES[at], grey(FOX[at] & (at % 3 > 0))) for at in range(10)]
    results = refiner(taken.append(1) or pair for pair in pairs)
    first = next(results)
    assert len(taken) == 4
    assert np.array_equal([first, *results][4:], list(refiner(pairs[4:])))


@pytest.mark.parametrize("source", ["frames", "clip.mp4"])
def test_the_command_keeps_names_sizes_and_inputs(tmp_path, capsys, source):
    with video_writer(tmp_path / "clip.mp4") as video:
        for at, fox in enumerate(FOX):
            video.write(scene((fox, BLUE)), at, 1)
            save(tmp_path / "frames" / f"{at}.png", scene((fox, BLUE)))
    for at in range(0, 10, 2):
        values = resize_to(grey(FOX[at] & (at != 4)), (128, 128))
        save(tmp_path / "pred" / f"{at:03d}.png", values)

    def run(out, *options):
        paths = tmp_path / source, tmp_path / "pred", "--out", tmp_path / out
        return main(["refine", *map(str, paths), *options])

    assert run("out") == 0
    assert len(list((tmp_path / "out").glob("*.png"))) == 5
    found = read_map(tmp_path / "out" / "004.png") > 127
    assert iou(found, resize_to(grey(FOX[4]), (128, 128)) > 127) > 0.8
    assert (run("out"), run("out", "--overwrite"), run("pred", "--overwrite")) == (
        1,
        0,
        1,
    )
    save(tmp_path / "pred" / "077.png", values)
    assert run("other") == 1
    assert "077.png fit no frame" in capsys.readouterr().err


class Stoppable:
    """``mmvcod refine`` on ten frames, in windows of four."""

    def __init__(self, root, monkeypatch):
        self.root, self.patch = root, monkeypatch
        monkeypatch.setattr(Refiner, "window", 4)
        for at, fox in enumerate(FOX):
            save(root / "frames" / f"{at}.png", FRAMES[at])
            save(root / "pred" / f"{at}.png", grey(fox & (at % 3 > 0)))

    def run(self, out, *options):
        paths = self.root / "frames", self.root / "pred", "--out", self.root / out
        return main(["refine", *map(str, paths), *options])

    def stop_at(self, position, *options):
        def write(path, values):
            if path.stem == str(position):
                raise KeyboardInterrupt
            write_image(path, values)

        with self.patch.context() as patch:
            patch.setattr("mmvcod.sam.refine_folder.write_image", write)
            assert self.run("out", *options) != 0

    def files(self, out):
        return {path.name: path.read_bytes() for path in (self.root / out).iterdir()}


@pytest.fixture
def stoppable(tmp_path, monkeypatch):
    return Stoppable(tmp_path, monkeypatch)


@pytest.mark.parametrize(("stop", "encoded"), [(0, 10), (3, 10), (4, 6), (9, 2)])
def test_a_stopped_run_goes_on_from_its_window(
    stoppable, stand_in, capsys, stop, encoded
):
    stoppable.run("whole")
    capsys.readouterr()
    stoppable.stop_at(stop)
    stand_in.encoded = 0
    assert stoppable.run("out") == 0
    assert stand_in.encoded == encoded
    assert "4 maps refined, 6 kept" in capsys.readouterr().out  # 0, 3, 6 and 9
    assert stoppable.files("out") == stoppable.files("whole")


def test_old_and_deleted_maps_do_not_count_as_done(stoppable, tmp_path):
    stoppable.run("whole")
    for at in range(10):
        save(tmp_path / "out" / f"{at}.png", grey(LEAF))
    stoppable.stop_at(6, "--overwrite")
    (tmp_path / "out" / "1.png").unlink()
    assert stoppable.run("out") == 0
    assert stoppable.files("out") == stoppable.files("whole")


def test_going_on_keeps_a_map_that_was_corrected_meanwhile(stoppable, tmp_path):
    stoppable.stop_at(6)
    save(tmp_path / "out" / "5.png", grey(LEAF))
    assert stoppable.run("out") == 0
    assert np.array_equal(read_map(tmp_path / "out" / "5.png"), grey(LEAF))


@pytest.mark.parametrize("changed", ["frames", "pred", "sam"])
def test_a_stopped_run_is_not_mixed_with_another(stoppable, tmp_path, capsys, changed):
    stoppable.stop_at(6)
    before = stoppable.files("out")
    options = ["--sam", "other"] if changed == "sam" else []
    if not options:
        save(tmp_path / changed / "0.png", grey(LEAF))
    assert stoppable.run("out", *options) == 1
    assert "already holds 0.png" in capsys.readouterr().err
    assert stoppable.files("out") == before
