"""MoCA's box protocol on an example that is worked out by hand."""

import json

import numpy as np
import pytest

from mmvcod.cli.main import main
from mmvcod.errors import InputError
from mmvcod.evaluation import score_boxes
from tests.helpers import save

ANNOTATIONS = """\
# Exported using VGG Image Annotator
# - spatial coordinates of [2,10,20,50,80] denote a rectangle
# CSV_HEADER = metadata_id,file_list,flags,temporal_coordinates,spatial_coordinates
1_a,/ant/00000.jpg,0,[],"[2,10,10,20,10]","{""1"":""0""}"
1_b,/ant/00005.jpg,0,[],[],"{""1"":""1""}"
1_c,/ant/00005.jpg,0,[],"[2,10,10,20,10]",{}
1_d,/ant/00010.jpg,0,[],"[2,10,10,20,10]",{}
2_a,"[""/sand cat/00000.jpg""]",0,[],"[2,-2.5,0,20,20]",{}
"""
# Left, top, right and bottom of each region in each map.
REGIONS = {
    "ant/00000": [(10, 10, 30, 20), (50, 30, 54, 34)],  # exact, beside a speck: 1
    "ant/00005": [(10, 10, 20, 20)],  # half of it: 0.5, which is no success
    "ant/00010": [],  # nothing: 0
    "sand cat/00000": [(0, 0, 20, 15)],  # the box moves in to 0..20: 0.75
}
EXPECTED = {
    "box_iou": ((1 + 0.5 + 0) / 3 + 0.75) / 2,
    **{"sr_0.5": 2 / 4, "sr_0.6": 2 / 4, "sr_0.7": 2 / 4},
    **{"sr_0.8": 1 / 4, "sr_0.9": 1 / 4, "sr_mean": 8 / 20},
}


@pytest.fixture
def moca(tmp_path):
    (tmp_path / "MoCA/Annotations").mkdir(parents=True)
    (tmp_path / "MoCA/Annotations/annotations.csv").write_text(ANNOTATIONS)
    for name, regions in REGIONS.items():
        pixels = np.zeros((40, 60), np.uint8)
        for left, top, right, bottom in regions:
            pixels[top:bottom, left:right] = 200
        save(tmp_path / f"maps/{name}.png", pixels)
        save(tmp_path / f"large/{name}.png", pixels.repeat(2, 0).repeat(3, 1))
        save(tmp_path / f"small/{name}.png", pixels[::4, ::4])
    return tmp_path / "MoCA"


def test_the_worked_example(moca, tmp_path):
    table = moca / "Annotations/annotations.csv"
    assert (
        main(["eval", f"{tmp_path}/maps", str(table), "--out", f"{tmp_path}/out"]) == 0
    )
    record = json.loads((tmp_path / "out/scores.json").read_text())
    assert record["overall"] == pytest.approx(EXPECTED)
    assert (record["dataset"], record["frames"]) == ("MoCA", 4)
    assert "maps & 0.625 & 0.500" in (tmp_path / "out/scores.tex").read_text()


def test_maps_of_another_size_need_the_frames(moca, tmp_path):
    with pytest.raises(InputError, match="outside this 15x10 map"):
        score_boxes(tmp_path / "small", moca)
    for name in REGIONS:
        save(moca / f"JPEGImages/{name}.jpg", np.zeros((40, 60), np.uint8))
    assert score_boxes(tmp_path / "large", moca).summary == pytest.approx(EXPECTED)


def test_only_a_last_frame_may_lack_its_map(moca, tmp_path):
    (tmp_path / "maps/ant/00010.png").unlink()
    result = score_boxes(tmp_path / "maps", moca)
    assert result.ious["ant"] == [1, 0.5] and "left out" in result.notes()[-1]
    (tmp_path / "maps/ant/00000.png").unlink()
    with pytest.raises(InputError, match=r"Missing 1 map.*ant/00000\.png"):
        score_boxes(tmp_path / "maps", moca)
    (tmp_path / "list.txt").write_text("sand cat\n")
    result = score_boxes(tmp_path / "maps", moca, str(tmp_path / "list.txt"))
    assert result.ious == {"sand cat": [0.75]}
