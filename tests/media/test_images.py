import numpy as np
import pytest
from PIL import Image

from mmvcod.errors import InputError
from mmvcod.media.images import read_frame, read_map, write_image
from tests.helpers import save

PICTURE = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def test_written_colours_come_back(tmp_path):
    write_image(tmp_path / "é" / "a.png", PICTURE)
    np.testing.assert_array_equal(Image.open(tmp_path / "é" / "a.png"), PICTURE)
    assert [path.name for path in (tmp_path / "é").iterdir()] == ["a.png"]


def test_exif_rotation_holds_unless_the_mask_fits_only_the_stored_pixels(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned clockwise
    path = save(tmp_path / "a.png", PICTURE, exif=exif)
    for mask_shape in (None, (60, 40)):
        np.testing.assert_array_equal(
            read_frame(path, mask_shape), np.rot90(PICTURE, -1)
        )
    np.testing.assert_array_equal(read_frame(path, (40, 60)), PICTURE)


def test_16_bit_files_are_scaled_and_not_clipped(tmp_path):
    path = save(tmp_path / "a.png", PICTURE[..., 0].astype(np.uint16) * 257)
    np.testing.assert_array_equal(read_map(path), PICTURE[..., 0])
    np.testing.assert_array_equal(read_frame(path)[..., 2], PICTURE[..., 0])


@pytest.mark.parametrize("name", ["cut.jpg", "cut.png"])
def test_a_cut_off_file_is_an_error(name, tmp_path):
    path = save(tmp_path / name, PICTURE)
    path.write_bytes(path.read_bytes()[:1200])
    with pytest.raises(InputError, match=name):
        read_frame(path)
