import base64
import io
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw

from mmvcod.annotation.labelme import LabelFile
from mmvcod.annotation.polygons import fill, outline
from mmvcod.errors import InputError
from mmvcod.media.regions import iou
from mmvcod.sam.prompts import Prompt, from_runs, to_runs
from tests.sam.scenes import SHAPE, square

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14))


@given(masks)
def test_runs_hold_any_mask(mask):
    assert (from_runs(to_runs(mask), mask.shape) == mask).all()


@given(st.integers(0, 10**6), st.sampled_from([2, 6, 30, 90]), st.floats(0.05, 0.95))
def test_polygons_hold_masks_with_holes_islands_and_specks(seed, grain, level):
    noise = np.random.default_rng(seed).random((grain, grain))
    mask = cv2.resize(noise, (120, 90), interpolation=cv2.INTER_CUBIC) > level
    polygons = outline(mask)
    assert iou(fill(polygons, mask.shape), mask) >= 0.99
    assert all(len(polygon) >= 3 for polygon in polygons)


def test_a_ring_with_an_island_survives_the_file_and_another_renderer(tmp_path):
    distance = np.hypot(*(np.indices((300, 400)) - 150))
    mask = ((distance < 140) & (distance > 70)) | (distance < 30)
    LabelFile(tmp_path / "a.json", mask.shape).write({"fox#2": mask}, "a.jpg", "model")

    again = LabelFile(tmp_path / "a.json", mask.shape)
    assert iou(again.masks["fox#2"], mask) >= 0.99
    assert not again.edited
    canvas = Image.new("1", (400, 300))  # LabelMe draws with Pillow
    for shape in again.content["shapes"]:
        assert (shape["label"], shape["group_id"]) == ("fox", 2)
        assert len(shape["points"]) < 200
        points = [tuple(point) for point in shape["points"]]
        ImageDraw.Draw(canvas).polygon(points, outline=1, fill=1)
    assert iou(np.asarray(canvas), mask) >= 0.98


def drawn(path, *shapes, **extra):
    listed = [
        dict(label=label, shape_type=kind, points=points, **dict(*more))
        for label, kind, points, *more in shapes
    ]
    content = dict(shapes=listed, imageHeight=64, imageWidth=64) | extra
    path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8-sig")
    return LabelFile(path, SHAPE)


def test_every_kind_of_shape(tmp_path):
    png = io.BytesIO()
    Image.new("1", (12, 12), 1).save(png, "png")
    patch = {"mask": base64.b64encode(png.getvalue()).decode()}
    labels = drawn(
        tmp_path / "a.json",
        ("狐", "rectangle", [[9, 8], [1, 2]]),
        ("狐", "point", [[3, 4]]),
        ("not 狐", "point", [[5, 6]]),
        ("owl", "circle", [[30, 30], [30, 40]], {"group_id": 2.0}),
        ("eel", "mask", [[5, 7], [16, 18]], patch),
    )
    assert labels.pointers == {"狐": Prompt(None, [1, 2, 9, 8], [[3, 4, 1], [5, 6, 0]])}
    assert labels.masks["owl#2"].sum() == 317  # the lattice points within 10
    assert (labels.masks["eel"] == square(5, 7)).all()
    assert labels.edited


@pytest.mark.parametrize(
    ("shapes", "extra", "message"),
    [
        ([("a", "line", [[1, 1], [5, 5]])], {}, "a line is no outline"),
        ([("a", "rectangle", [[1, 1], [5, 5]])] * 2, {}, "group ID"),
        ([("a", "polygon", [[1, 1], [5, float("nan")]])], {}, "impossible"),
        ([("", "point", [[1, 1]])], {}, "no label"),
        ([], {"imageWidth": 32}, "drawn at 32x64, not 64x64"),
        ([], {"mmvcod": {"format_version": 2}}, "newer"),
    ],
)
def test_unusable_files_are_named(tmp_path, shapes, extra, message):
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        drawn(tmp_path / "a.json", *shapes, **extra)


def test_a_turned_rectangle_points_with_its_bounds(tmp_path):
    corners = [[10, 20], [30, 10], [35, 20], [15, 30]]
    labels = drawn(tmp_path / "a.json", ("fox", "oriented_rectangle", corners))
    assert labels.pointers["fox"].box == [10, 10, 35, 30]
