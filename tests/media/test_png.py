import numpy as np
import pytest
from PIL import Image

from mmvcod.media.masks import read_mask
from mmvcod.media.png import read_plain_png
from tests.helpers import blob, grey, save


@pytest.mark.parametrize(("mode", "shape"), [("L", (301, 333)), ("RGB", (301, 333, 3))])
def test_ffmpeg_gives_the_saved_pixels(mode, shape, tmp_path):
    pixels = np.random.default_rng(0).integers(9, size=shape).cumsum(1).astype(np.uint8)
    found = read_plain_png(save(tmp_path / "a.png", pixels), mode)
    np.testing.assert_array_equal(found, pixels)


def test_a_turned_mask_is_not_plain(tmp_path):
    exif, mask = Image.Exif(), blob(1, (300, 400))
    exif[274] = 3
    found = read_mask(save(tmp_path / "a.png", grey(mask), exif=exif))
    np.testing.assert_array_equal(found, mask[::-1, ::-1])


@pytest.mark.parametrize("damage", ["cut off", "changed"])
def test_a_damaged_png_is_left_to_the_general_reader(damage, tmp_path):
    path = save(tmp_path / "a.png", grey(blob(1, (300, 400))))
    data = path.read_bytes()
    half = len(data) // 2
    rest = b"" if damage == "cut off" else bytes(40) + data[half + 40 :]
    path.write_bytes(data[:half] + rest)
    assert read_plain_png(path, "L") is None
