import numpy as np

from mmvcod.cli.main import main
from mmvcod.media.images import read_frame
from tests.helpers import blob, write_sequence

CAPTION = 24  # rows above each panel
NO_AUGMENTATION = "train_dataloader.dataset.pipeline.3.prob=0.0"


def browse(root, out, *options):
    arguments = "--data-root", root, "--split", "all", "--out", out, *options
    return main(["browse", "vcod/demo.py", *map(str, arguments)])


def test_a_picture_holds_a_clips_frames_above_their_masks(tmp_path):
    write_sequence(tmp_path / "data/fox", 5, labelled={0, 1, 2, 3}, shape=(96, 96))
    out = tmp_path / "out"
    assert browse(tmp_path / "data", out, "--cfg-options", NO_AUGMENTATION) == 0
    picture = read_frame(out / "000000_fox_00000.png")
    frames, masks = (np.hsplit(row[CAPTION:], 5) for row in np.vsplit(picture, 2))
    for index in range(4):
        assert (frames[index] == index).all()
        np.testing.assert_array_equal(
            (masks[index] != index).any(2), blob(index, (96, 96))
        )
    assert (masks[4] == 4 // 4).all()  # unlabelled, and so darkened


def test_nothing_is_written_into_the_dataset(clips_root, capsys):
    assert browse(clips_root, clips_root / "train/ant/Imgs") == 1
    assert "inside the dataset" in capsys.readouterr().err
