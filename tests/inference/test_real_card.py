"""A card made from a real burst, with background subtraction in place of a model."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.model_source import ModelSource
from mmvcod.inference.prediction import Prediction
from mmvcod.media.images import read_halved
from tests.cards import summary, table, write_clip


class BrighterThanUsual:
    needed_side, reach, period = 500, 12, 12

    def settings(self):
        return {}

    def stream(self, frames, stills):
        greys = [cv2.blur(frame[..., 1], (5, 5)) for frame in frames]
        background = np.min(greys, axis=0)
        for grey in greys:
            change = cv2.subtract(grey, background)
            change[:12] = change[-12:] = 0  # the camera's clock
            yield FrameResult(cv2.multiply(change, 4))


def write_card(root, burst):
    photos = sorted(burst.iterdir())

    def copy(photo, name, day):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        content = photo.read_bytes().replace(b"2021:04:11", f"2021:04:{day}".encode())
        (root / name).write_bytes(content)

    for number, photo in enumerate(photos):
        copy(photo, f"pond/RCNX{number:04d}.JPG", 11)
    for number in range(3):
        copy(photos[3 * number], f"pond/RCNX{10 + number:04d}.JPG", 12)
        copy(photos[0], f"ditch/RCNX{number:04d}.JPG", 11)  # nothing moves
    for number in (0, 1):
        with Image.open(photos[9 * number]) as image:
            exif = image.getexif()
            exif[0x0112] = 6
            turned = image.transpose(Image.Transpose.ROTATE_90)
            turned.save(root / f"ditch/TURN{number}.JPG", exif=exif)
    frames = [read_halved(photo, 500)[0] for photo in photos]
    write_clip(root / "pond/RCNX0013.AVI", frames, "2021-04-13T01:02:03")
    write_clip(root / "ditch/RCNX0013.MP4", frames[:1] * 6, "2021-04-14T01:02:03")
    (root / "ditch/RCNX0014.JPG").write_bytes(photos[0].read_bytes()[:200])


@pytest.mark.slow
def test_the_herons_card(shared_data, tmp_path):
    write_card(tmp_path / "card", shared_data / "trail_burst")
    out = tmp_path / "out"
    Prediction(ModelSource(BrighterThanUsual), out).run([tmp_path / "card"], print)

    columns = ("event", "start", "end", "files", "present")
    assert [" ".join(map(row.get, columns)) for row in table(out / "events.csv")] == [
        "ditch/RCNX0000.JPG 2021-04-11T20:43:09 2021-04-11T20:43:09 3 0",
        "ditch/TURN0.JPG 2021-04-11T20:43:09 2021-04-11T20:43:15 2 1",
        "pond/RCNX0000.JPG 2021-04-11T20:43:09 2021-04-11T20:43:15 10 1",
        "pond/RCNX0010.JPG 2021-04-12T20:43:09 2021-04-12T20:43:13 3 1",
        "pond/RCNX0013.AVI 2021-04-13T01:02:03  1 1",
        "ditch/RCNX0013.MP4 2021-04-14T01:02:03  1 0",
    ]
    rows = summary(out)
    assert (len(rows), rows["ditch/RCNX0014.JPG"]["status"]) == (21, "failed")
    seconds = [rows[f"pond/RCNX{n:04d}.JPG"]["captured"][-2:] for n in range(10)]
    assert " ".join(seconds) == "09 10 10 11 12 12 13 13 14 15"

    images = json.loads((out / "detections.json").read_text())["images"]
    boxes = {each["file"]: each["detections"] for each in images}
    for name in ("ditch/TURN1.JPG", "pond/RCNX0009.JPG"):
        found = np.array([each["bbox"] for each in boxes[name]])
        bounds = *found[:, :2].min(axis=0), *(found[:, :2] + found[:, 2:]).max(axis=0)
        assert bounds == pytest.approx((0.54, 0.67, 0.66, 0.92), abs=0.03)  # the heron
