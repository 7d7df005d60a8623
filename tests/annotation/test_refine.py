import cv2
import numpy as np
import pytest

from mmvcod.annotation import Refiner
from mmvcod.annotation.polygons import iou
from mmvcod.cli.main import main
from mmvcod.io.images import read_map, resize_to
from mmvcod.io.video_writer import video_writer
from tests.annotation.scenes import BLUE, GREEN, RED, scene, square
from tests.helpers import grey, save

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
    assert len(list((tmp_path / "out").iterdir())) == 5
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
