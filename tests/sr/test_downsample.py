import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from mmvcod.cli.main import main
from mmvcod.errors import InputError
from mmvcod.media.images import read_frame
from mmvcod.media.masks import read_mask
from mmvcod.media.video_writer import video_writer
from mmvcod.sr.downsample import downsample
from mmvcod.sr.resize import reduce
from tests.helpers import blob, grey, save
from tests.sr.weights import noise


def names(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*.*"))


def test_the_command_keeps_stems_and_needs_no_framework(tmp_path):
    save(tmp_path / "HR/owl_1.2.bmp", noise(13, 18))
    save(tmp_path / "HR/more/yak.JPG", noise(8, 8))
    script = (
        "import sys; from mmvcod.cli.main import main;"
        "sys.modules.update(torch=None, mmengine=None, mmseg=None);"
        "sys.exit(main(sys.argv[1:]))"
    )
    words = ["sr", "downsample", tmp_path / "HR", "--out", tmp_path / "LR"]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    assert names(tmp_path / "LR") == [".mmvcod.lock", "more/yak.png", "owl_1.2.png"]
    small = read_frame(tmp_path / "LR/owl_1.2.png")
    assert np.array_equal(small, reduce(noise(13, 18), 4))


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_masks_stay_on_their_images(scale, tmp_path):
    mask = blob(0, (61, 83))
    sideways = Image.Exif()
    sideways[0x0112] = 6  # the mask was drawn on the stored pixels
    save(tmp_path / "in/Imgs/a.png", grey(mask), exif=sideways)
    save(tmp_path / "in/GT/a.png", mask.astype(np.uint8))  # 0 and 1
    save(tmp_path / "in/Imgs/b.png", grey(mask))
    save(tmp_path / "in/GT/b.png", grey(mask).repeat(2, 0).repeat(2, 1))
    assert downsample(tmp_path / "in", tmp_path / "out", scale) == 4
    for name in ("a.png", "b.png"):
        small = read_mask(tmp_path / "out/GT" / name)
        bright = read_frame(tmp_path / "out/Imgs" / name)[..., 0] > 127
        assert np.array_equal(small, bright)
        centre = (np.argwhere(small).mean(0) + 0.5) * scale - 0.5
        assert centre == pytest.approx(np.argwhere(mask).mean(0), abs=0.4)


def test_a_video_becomes_frames(tmp_path):
    with video_writer(tmp_path / "eel.mp4") as video:
        for index in range(2):
            video.write(np.full((32, 48, 3), 100 * index, np.uint8), index, 1)
    downsample(tmp_path / "eel.mp4", tmp_path / "out")
    assert names(tmp_path / "out") == [
        ".mmvcod.lock",
        "eel/000000.png",
        "eel/000001.png",
    ]
    second = read_frame(tmp_path / "out/eel/000001.png")
    assert second == pytest.approx(np.full((8, 12, 3), 100), abs=3)


def test_no_picture_is_lost(tmp_path, capsys):
    source, out = tmp_path / "HR", tmp_path / "LR"
    save(source / "a.png", noise(8, 8))
    for mixed in (source, source / "LR"):
        with pytest.raises(InputError, match="mix with the originals"):
            downsample(source, mixed, overwrite=True)
    assert downsample(source, out) == downsample(source, out) == 1

    words = ["sr", "downsample", str(source), "--scale", "2", "--out", str(out)]
    assert main(words) == 1
    assert "a.png holds another picture" in capsys.readouterr().err
    assert read_frame(out / "a.png").shape == (2, 2, 3)
    assert main([*words, "--overwrite"]) == 0
    assert read_frame(out / "a.png").shape == (4, 4, 3)

    save(source / "A.jpg", noise(8, 8))
    with pytest.raises(InputError, match="share a stem"):
        downsample(source, out, overwrite=True)
