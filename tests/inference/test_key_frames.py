import cv2
import numpy as np
import pytest

from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.inference.key_frames import WINDOW, on_key_frames
from mmvcod.inference.resting import LONGEST_REST, keep_resting_animals, small_copy
from mmvcod.media.regions import iou
from tests.helpers import grey


class Oracle:
    """A detector that knows the truth, and notes which frames it was shown."""

    def __init__(self, frames, masks):
        self.positions = {frame.tobytes(): at for at, frame in enumerate(frames)}
        self.masks, self.shown, self.prepared = masks, [], []

    def prepare(self, frame):
        self.prepared.append(self.positions[frame.tobytes()])
        return [self.prepared[-1]]

    def maps(self, prepared):
        self.shown.append([at for (at,) in prepared])
        return (grey(self.masks[at]) for at in self.shown[-1])


def texture(seed, shape):
    noise = np.random.default_rng(seed).normal(size=(*shape, 3))
    smooth = cv2.GaussianBlur(noise, (0, 0), 1.5)
    return np.clip(120 + 40 * smooth / smooth.std(), 0, 255).astype(np.uint8)


def walk(lefts, side=30):
    """Frames and masks of a textured square at these columns; None hides it."""
    frames, masks = [], []
    ground, skin = texture(0, (120, 240)), texture(1, (side, side))
    for at, left in enumerate(lefts):
        frames.append(ground.copy())
        masks.append(np.zeros(ground.shape[:2], bool))
        frames[-1][0, 0, :2] = divmod(at, 256)  # no two frames are equal
        if left is not None:
            frames[-1][40 : 40 + side, left : left + side] = skin
            masks[-1][40 : 40 + side, left : left + side] = True
    return frames, masks


def test_carried_masks_follow_generated_camouflage():
    frames, masks = zip(
        *camouflage_frames(np.random.default_rng(0), 100, 256), strict=True
    )
    oracle = Oracle(frames, masks)
    maps = list(on_key_frames(frames, oracle))
    assert len(oracle.prepared) <= 30
    assert min(iou(a > 127, b) for a, b in zip(maps, masks, strict=True)) > 0.95


@pytest.mark.parametrize("side", [30, 12])
@pytest.mark.parametrize("rest", [124, 127])
def test_fast_motion_gets_more_key_frames_than_rest(rest, side):
    frames, masks = walk([10] * rest + list(range(20, 200, 12)), side)
    oracle = Oracle(frames, masks)
    maps = list(on_key_frames(frames, oracle))
    assert [at for at in oracle.shown[-1] if at <= 120] == [*range(0, 121, 6)]
    assert oracle.shown[-1][-15:] == [*range(rest, rest + 15)]
    assert sorted(oracle.prepared) == oracle.shown[-1]
    assert min(iou(a > 127, b) for a, b in zip(maps, masks, strict=True)) > 0.95


def test_a_visit_between_two_key_frames_is_seen():
    frames, masks = walk([None] * 62 + [20, 90, 160] + [None] * 60)
    maps = list(on_key_frames(frames, Oracle(frames, masks)))
    assert np.array_equal(np.greater(maps, 127), masks)


def test_the_refiner_gets_windows_of_one_length():
    class Inverter:
        window, lengths = 10, ()

        def __call__(self, pairs):
            self.lengths += (len(pairs),)
            return (255 - values for _, values in pairs)

    (frames, masks), refiner = walk([10] * 21), Inverter()
    maps = list(on_key_frames(frames, Oracle(frames, masks), refiner))
    assert refiner.lengths == (7, 7, 7)
    assert np.array_equal(np.less(maps, 127), masks)


@pytest.mark.parametrize(
    ("length", "ends"),
    [(0, []), (1, [0]), (13, [12]), (WINDOW + 23, [161]), (WINDOW + 24, [138, 162])],
)
def test_each_frame_gets_one_map_and_no_window_is_short(length, ends):
    frames, masks = walk([10] * length)
    oracle = Oracle(frames, masks)
    assert len(list(on_key_frames(frames, oracle))) == length
    assert [shown[-1] for shown in oracle.shown if shown] == ends


def kept(frames, masks, detected):
    maps = (grey(mask & (at < detected)) for at, mask in enumerate(masks))
    pairs = zip(map(small_copy, frames), maps, strict=True)
    return [values > 127 for values in keep_resting_animals(pairs)]


def test_an_animal_that_stops_stays_marked_until_it_leaves():
    frames, masks = walk([*range(10, 50, 5), *[50] * 10, None, None])
    assert np.array_equal(kept(frames, masks, detected=10), masks)


def test_a_rest_has_a_limit():
    frames, masks = walk([*range(10, 50, 5), *[50] * (LONGEST_REST + 5)])
    present = [mask.any() for mask in kept(frames, masks, detected=10)]
    assert present.index(False) == 10 + LONGEST_REST


@pytest.mark.parametrize("lefts", [[50] * 12, [*[None] * 7, 40, 45, 50, 50, 50]])
def test_what_never_moved_or_was_only_glimpsed_is_let_go(lefts):
    assert not np.any(kept(*walk(lefts), detected=10)[10:])
