import numpy as np

from mmvcod.cli.main import main
from mmvcod.inference.streaming import ClipStreamer
from mmvcod.media.images import read_map
from tests.helpers import grey, save
from tests.sam.scenes import RED, scene, square


def test_predict_refines_the_detectors_maps(
    stand_in, checkpoint, tmp_path, monkeypatch
):
    fox = [square(2 * at, 4) for at in range(8)]
    for at, mask in enumerate(fox):
        save(tmp_path / f"fox/{at}.png", scene((mask, RED)))

    def detector_that_misses_a_frame(self, frames):
        return (grey(fox[at] & (at != 3)) for at, _ in enumerate(frames))

    monkeypatch.setattr(ClipStreamer, "__call__", detector_that_misses_a_frame)
    options = ["--weights", str(checkpoint), "--out", str(tmp_path / "out")]
    assert main(["predict", str(tmp_path / "fox"), *options, "--refine"]) == 0
    maps = [read_map(tmp_path / f"out/fox/masks/{at}.png") for at in range(8)]
    np.testing.assert_array_equal(np.greater(maps, 127), fox)
