import cv2
import numpy as np
import pytest
from PIL import Image

from mmvcod.errors import InputError
from mmvcod.media.masks import read_mask
from tests.helpers import blob, grey, save


def two_objects(mask, left, right):
    return (mask * np.where(np.indices(mask.shape)[1] < 16, left, right)).astype(
        np.uint8
    )


def paletted(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


def soft(mask):
    """Anti-aliased edges that cross 128 exactly at the mask's outline."""
    blurred = cv2.GaussianBlur(grey(mask), (5, 5), 0)
    return np.where(mask, np.maximum(blurred, 129), np.minimum(blurred, 128))


def channels(*planes):
    return np.dstack(np.broadcast_arrays(*planes)).astype(np.uint8)


ENCODINGS = {
    "0 and 255": grey,
    "0 and 1": lambda m: m.astype(np.uint8),
    "0, 1 and 2": lambda m: two_objects(m, 1, 2),
    "palette turned grey": lambda m: two_objects(m, 38, 75),
    "1-bit": lambda m: m,
    "16-bit": lambda m: m.astype(np.uint16) * 65535,
    "16-bit holding 255": lambda m: m.astype(np.uint16) * 255,
    "16-bit labels": lambda m: m.astype(np.uint16),
    "16-bit anti-aliased": lambda m: soft(m).astype(np.uint16) * 257,
    "anti-aliased": soft,
    "DAVIS palette": lambda m: paletted(
        two_objects(m, 1, 2), [[0, 0, 0], [128, 0, 0], [0, 128, 0]]
    ),
    "palette with white first": lambda m: paletted(~m, [[255] * 3, [0] * 3]),
    "grey palette": lambda m: paletted(soft(m), [[i] * 3 for i in range(256)]),
    "no palette": lambda m: paletted(m, [[0] * 3] * 2),
    "RGB": lambda m: channels(*[grey(m)] * 3),
    "RGB labels": lambda m: channels(m, m, m),
    "RGB colours": lambda m: channels(two_objects(m, 128, 0), 0, two_objects(m, 0, 64)),
    "RGBA opaque": lambda m: channels(*[grey(m)] * 3, 255),
    "RGBA stencil": lambda m: channels(0, 0, 0, grey(m)),
    "RGBA white on clear": lambda m: channels(255, 255, 255, grey(m)),
    "RGBA overlay": lambda m: channels(grey(m), 0, 0, m * 100),
    "grey and alpha": lambda m: channels(grey(m), 255),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("empty", [False, True])
def test_every_encoding_gives_the_clean_mask(encoding, empty, tmp_path):
    mask = blob(3) & (not empty)
    path = save(tmp_path / "mask.png", ENCODINGS[encoding](mask))
    np.testing.assert_array_equal(read_mask(path), mask)


@pytest.mark.parametrize("encoding", ["0 and 255", "RGB"])
def test_jpeg_ringing_is_not_foreground(encoding, tmp_path):
    path = save(tmp_path / "mask.jpg", ENCODINGS[encoding](blob(3)), quality=70)
    assert np.asarray(Image.open(path).convert("L"))[~blob(3)].any()
    np.testing.assert_array_equal(read_mask(path), blob(3))


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.arange(100, dtype=np.uint8).reshape(10, 10), "none above 128"),
        (np.array([[0, 1, 1, 255]], np.uint8), "both small labels and 255"),
        (np.array([[[68, 1, 84], [253, 231, 36]]], np.uint8), "no black"),
    ],
)
def test_an_ambiguous_mask_is_named_with_the_cause(pixels, cause, tmp_path):
    with pytest.raises(InputError, match=rf"odd\.png: .*{cause}"):
        read_mask(save(tmp_path / "odd.png", pixels))


def with_void_border(side):
    labels = np.zeros((32, 32), np.uint8)
    labels[9 : 15 + side, 9 : 15 + side] = 255
    labels[12 : 12 + side, 12 : 12 + side] = 1
    return labels


@pytest.mark.parametrize("side", [1, 8])
def test_a_void_border_is_never_the_object(side, tmp_path):
    labels = with_void_border(side)
    with pytest.raises(InputError, match="both small labels and 255"):
        read_mask(save(tmp_path / "grey.png", labels))
    davis = paletted(labels, [[0] * 3, [128, 0, 0], *[[224, 224, 192]] * 254])
    found = read_mask(save(tmp_path / "davis.png", davis))
    np.testing.assert_array_equal(found, labels == 1)


def test_stray_low_values_are_noise(tmp_path):
    pixels = grey(blob(3))
    pixels[0, ::5] = 1
    np.testing.assert_array_equal(read_mask(save(tmp_path / "a.png", pixels)), blob(3))
