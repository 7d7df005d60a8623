import cv2
import numpy as np
import pytest
from PIL import Image

from mmvcod.errors import InputError
from mmvcod.media.images import read_frame, read_halved, read_map, write_image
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


SMOOTH = cv2.resize(PICTURE[:4, :6], (192, 128), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("lost", [1, 2, 5])
def test_a_jpeg_without_its_last_bytes_is_a_whole_picture(lost, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = save(tmp_path / "a.JPG", SMOOTH, exif=exif)
    whole = read_frame(path)
    path.write_bytes(path.read_bytes()[:-lost])
    np.testing.assert_array_equal(read_frame(path)[:, 17:], whole[:, 17:])
    assert read_halved(path, 96)[0].shape == (96, 64, 3)


def test_a_jpeg_cut_anywhere_above_its_last_rows_is_an_error(tmp_path):
    data = save(tmp_path / "a.jpg", SMOOTH).read_bytes()
    for length in range(700, len(data) * 3 // 4, 37):
        (tmp_path / "a.jpg").write_bytes(data[:length])
        with pytest.raises(InputError, match="cut off"):
            read_frame(tmp_path / "a.jpg")


@pytest.mark.parametrize("name", ["a.HEIC", "a.avif"])
def test_phone_photos_are_whole(name, tmp_path):
    if name.endswith("HEIC"):
        heif = pytest.importorskip("pillow_heif").from_pillow(Image.fromarray(SMOOTH))
        heif.save(tmp_path / name, quality=90, tile_size=64)
    else:
        save(tmp_path / name, SMOOTH, quality=90)
    assert np.abs(read_frame(tmp_path / name) - SMOOTH.astype(int)).mean() < 4


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_sensors_own_depth_runs_from_black_to_white(bits, tmp_path):
    values = np.rint(PICTURE[..., 0] / 255 * (2**bits - 1)).astype(np.uint16)
    shown = read_frame(save(tmp_path / "a.png", values))
    np.testing.assert_array_equal(shown[..., 0], PICTURE[..., 0])


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_thermal_sequence_is_visible_on_one_scale(dtype, tmp_path):
    cold = np.tile(np.linspace(7500, 7600, 60), (40, 1)).astype(dtype)
    warm = cold.copy()
    warm[:8, :8] = 8000
    paths = [save(tmp_path / f"{n}.tif", each) for n, each in enumerate([cold, warm])]
    first, second = map(read_frame, paths)
    np.testing.assert_array_equal(first[8:], second[8:])
    assert (first.min(), first.max(), second.max()) == (0, 51, 255)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_large_photo_is_halved_and_upright(name, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = save(tmp_path / name, SMOOTH[:127, :191], exif=exif)
    pixels, shape = read_halved(path, 40)
    expected = cv2.resize(read_frame(path), (31, 47), interpolation=cv2.INTER_AREA)
    assert (shape, pixels.shape) == ((191, 127), (47, 31, 3))
    assert np.abs(pixels - expected.astype(int)).mean() < 4
