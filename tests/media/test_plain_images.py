import numpy as np
import pytest
from PIL import Image

from mmvcod.media.masks import read_mask
from mmvcod.media.plain_images import read_plain_jpeg, read_plain_png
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


@pytest.mark.parametrize("subsampling", [0, 1, 2])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_has_pillows_pixels(subsampling, progressive, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (45, 61, 3), np.uint8)
    options = dict(subsampling=subsampling, progressive=progressive)
    path = save(tmp_path / "a.jpg", pixels, **options)
    assert np.array_equal(read_plain_jpeg(path), Image.open(path))


def test_a_turned_grey_or_cut_off_jpeg_is_left_to_the_general_reader(tmp_path):
    pixels, turned = np.zeros((32, 32, 3), np.uint8), Image.Exif()
    turned[0x0112] = 6
    cut_off = save(tmp_path / "a.jpg", pixels)
    cut_off.write_bytes(cut_off.read_bytes()[:-6])
    for path in (
        cut_off,
        save(tmp_path / "b.jpg", pixels, exif=turned),
        save(tmp_path / "c.jpg", pixels[..., 0]),
    ):
        assert read_plain_jpeg(path) is None
