"""A camera's card becomes a summary, events and detections."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from mmvcod.cli.main import main
from mmvcod.media.images import read_frame
from tests.cards import animal, camera_exif, summary, table, write_burst, write_clip
from tests.helpers import save
from tests.inference.test_results import RELEASED, computed

MIRROR = ["--weights", str(RELEASED / "mirror.ckpt")]


@pytest.fixture
def card(tmp_path):
    root = tmp_path / "card"
    north, south = root / "north/DCIM/100MEDIA", root / "south/DCIM/100MEDIA"
    write_burst(north, [None, 20, 30], "2022-06-01T05:00:00")
    write_burst(north, [None, None], "2022-06-02T05:00:00", number=4)
    write_burst(south, [None, 40, None], "2022-06-01T05:00:01")
    walk = [animal(None)] * 10 + [animal(2 * at) for at in range(30)]
    write_clip(north / "IMG_0006.AVI", walk, "2022-06-03T07:08:09")
    write_clip(
        south / "IMG_0006.MP4", [animal(5 if at == 4 else None) for at in range(9)]
    )
    (south / "IMG_0007.MP4").write_text("lost")
    (south / "IMG_0008.JPG").write_text("lost")
    (root / "LOG.TXT").write_text("battery 80%")
    return root


def test_every_file_has_its_row_event_and_time(card, tmp_path, capsys):
    out = tmp_path / "out"
    assert main(["predict", str(card), "--out", str(out), *MIRROR]) == 1
    found = {
        name.replace("DCIM/100MEDIA/IMG_000", ""): (
            *(row["captured"], row["event"].replace("DCIM/100MEDIA/IMG_000", "")),
            *(row["present"], row["status"], bool(row["error"])),
        )
        for name, row in summary(out).items()
    }
    assert found == {
        "LOG.TXT": ("", "", "0", "skipped", True),
        "north/1.JPG": ("2022-06-01T05:00:00", "north/1.JPG", "0", "ok", False),
        "north/2.JPG": ("2022-06-01T05:00:01", "north/1.JPG", "1", "ok", False),
        "north/3.JPG": ("2022-06-01T05:00:02", "north/1.JPG", "1", "ok", False),
        "north/4.JPG": ("2022-06-02T05:00:00", "north/4.JPG", "0", "ok", False),
        "north/5.JPG": ("2022-06-02T05:00:01", "north/4.JPG", "0", "ok", False),
        "north/6.AVI": ("2022-06-03T07:08:09", "north/6.AVI", "1", "ok", False),
        "south/1.JPG": ("2022-06-01T05:00:01", "south/1.JPG", "0", "ok", False),
        "south/2.JPG": ("2022-06-01T05:00:02", "south/1.JPG", "0", "ok", False),
        "south/3.JPG": ("2022-06-01T05:00:03", "south/1.JPG", "0", "ok", False),
        "south/6.MP4": ("", "south/6.MP4", "0", "ok", False),
        "south/7.MP4": ("", "", "0", "failed", True),
        "south/8.JPG": ("", "", "0", "failed", True),
    }
    for row in summary(out).values():
        assert (float(row["confidence"]) > 0.5) == (row["present"] == "1")
    columns = ("camera", "kind", "present", "frames", "frames_seen", "first_seen")
    assert [" ".join(map(row.get, columns)) for row in table(out / "events.csv")] == [
        *("north burst 1 3 2 ", "south burst 0 3 1 ", "north burst 0 2 0 "),
        *("north video 1 40 30 0.4", "south video 0 9 1 0.16"),
    ]
    times = [row["time"] for row in table(out / "north/DCIM/100MEDIA/frames.csv")]
    assert times == ["0.0", "1.0", "2.0", "86400.0", "86401.0"]
    printed = capsys.readouterr().out
    assert "(5 photos in 2 bursts)" in printed
    assert "Skipped 1 (not named as a photo or video): LOG.TXT" in printed
    assert printed.splitlines()[-1] == (
        "13 files: 3 with an animal, 2 damaged or failed, 1 skipped. "
        "2 sightings in 5 events."
    )


def test_the_minimum_duration_and_area_decide_what_is_a_sighting(
    card, mirror, tmp_path
):
    def sightings(**rule):
        mirror(card, tmp_path / "out", **rule)
        return "".join(row["present"] for row in table(tmp_path / "out/events.csv"))

    assert sightings(min_duration=0) == "11011"
    assert sightings(min_duration=1.3) == "10000"
    assert sightings(min_area=5) == "00000"  # the square covers 3.6 percent


def test_detections_follow_the_batch_format(card, mirror, tmp_path):
    exif = camera_exif("2022:07:01 05:00:00")
    exif[0x0112] = 6
    save(card / "turned.jpg", np.rot90(animal(70)), exif=exif)
    mirror(card, tmp_path / "out", every=0.4)
    content = json.loads((tmp_path / "out/detections.json").read_text())
    images = {
        each["file"].replace("DCIM/100MEDIA/", ""): each for each in content["images"]
    }
    assert (len(images), content["detection_categories"]) == (13, {"1": "animal"})

    def box(entry):
        (detection,) = entry["detections"]
        return np.multiply(detection["bbox"], (112, 64, 112, 64))

    assert box(images["turned.jpg"]) == pytest.approx([70, 20, 16, 16], abs=1.1)
    video = images["north/IMG_0006.AVI"]
    assert (video["frame_rate"], video["frames_processed"]) == (25, [0, 10, 20, 30])
    left = 2 * (video["detections"][0]["frame_number"] - 10)
    assert box(video) == pytest.approx([left, 20, 16, 16], abs=1.1)
    assert images["north/IMG_0004.JPG"]["detections"] == []
    for name in ("south/IMG_0007.MP4", "south/IMG_0008.JPG"):
        assert images[name]["failure"] and images[name]["detections"] is None


WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from mmvcod.cli.main import main
main(sys.argv[1:])
"""


def test_a_new_threshold_remakes_everything_without_torch(card, tmp_path):
    out = tmp_path / "out"
    command = ["predict", str(card), "--out", str(out), *MIRROR]
    main(command)
    overlay = out / "north/DCIM/100MEDIA/overlays/IMG_0002.jpg"
    assert np.ptp(read_frame(overlay)[28, 18].astype(int)) > 60  # the outline
    assert np.ptp(read_frame(overlay)[28, 28].astype(int)) < 20  # and no fill
    for options, totals in (([], "2 sightings"), (["--threshold", "1"], "0 sightings")):
        rerun = [sys.executable, "-c", WITHOUT_TORCH, *command, *options]
        assert totals in subprocess.check_output(rerun, text=True)
    assert np.ptp(read_frame(overlay)[28, 18].astype(int)) < 40
    assert table(out / "north/DCIM/100MEDIA/spans.csv") == []


def test_other_weights_at_the_same_path_are_noticed(checkpoint, tmp_path, capsys):
    photo = save(tmp_path / "a.png", animal(9))
    weights = tmp_path / "model.pth"
    for source, status in ((RELEASED / "mirror.ckpt", 0), (checkpoint, 1)):
        weights.write_bytes(source.read_bytes())
        options = ["--weights", str(weights), "--out", str(tmp_path / "out")]
        assert main(["predict", str(photo), *options]) == status
    assert "another model" in capsys.readouterr().err
    assert summary(tmp_path / "out")["a.png"]["status"] == "ok"


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_odd_names_stay_text(tmp_path, capsys):
    latin = os.fsdecode(b"h\xe9ron")
    for name in (f"{latin}/{latin}.png", "=1+1/=2+2.png"):
        save(tmp_path / "card" / name, animal(9))
    write_clip(tmp_path / f"card/{latin}2.mp4", [animal(9)])
    out = tmp_path / "out"
    assert main(["predict", str(tmp_path / "card"), "--out", str(out), *MIRROR]) == 0
    assert set(summary(out)) == {
        "'=1+1/=2+2.png",
        r"h\xe9ron/h\xe9ron.png",
        r"h\xe9ron2.mp4",
    }
    cells = [
        cell
        for csv in out.rglob("*.csv")
        for row in table(csv)
        for cell in row.values()
    ]
    assert not any(cell.startswith("=") for cell in cells)
    assert r"h\xe9ron2.mp4" in capsys.readouterr().out


def test_a_summary_with_a_persons_notes_is_kept(mirror, tmp_path):
    photo, out = save(tmp_path / "a.png", animal(9)), tmp_path / "out"
    mirror(photo, out)
    mirror(photo, out)
    assert not (out / "earlier").exists()
    (out / "summary.csv").write_text("file,species\na.png,heron\n")
    assert computed(mirror(photo, out)) == 0
    assert table(out / "earlier/1/summary.csv")[0]["species"] == "heron"
    assert summary(out)["a.png"]["present"] == "1"


def test_two_cards_with_the_same_names_are_told_apart(mirror, tmp_path):
    for number, name in enumerate("ab"):
        write_burst(tmp_path / name / "DCIM", [number], "2022-06-01T05:00:00")
    mirror([tmp_path / "a", tmp_path / "b", tmp_path / "a"], tmp_path / "out")
    cameras = {name: row["camera"] for name, row in summary(tmp_path / "out").items()}
    assert cameras == {"a/DCIM/IMG_0001.JPG": "a", "b/DCIM/IMG_0001.JPG": "b"}
