import numpy as np
import pytest
from mmengine.dataset import pseudo_collate
from torch.utils.data import DataLoader

from mmvcod.datasets import ClipDataset
from mmvcod.errors import InputError
from tests import videos
from tests.helpers import save

pytestmark = pytest.mark.usefixtures("mmseg_scope")

PIPELINE = [dict(type=name) for name in ("LoadFrame", "LoadMask", "PackSegInputs")]


@pytest.mark.parametrize(
    ("form", "video", "masks", "backend"),
    [
        ("trimmed.mp4", "fox/camera.mp4", "fox/GT", "pyav"),
        ("h264.ts", "videos/fox.ts", "masks/fox", "pyav"),
        ("turned 90.mp4", "fox.mp4", "fox/GT", "pyav"),
        ("h264.mp4", "fox.mp4", "GT/fox", "decord"),
    ],
)
def test_masks_meet_their_frames_in_workers(form, video, masks, backend, tmp_path):
    pytest.importorskip("av" if backend == "pyav" else backend)
    path, shown = videos.write_form(tmp_path, form)
    (tmp_path / video).parent.mkdir(exist_ok=True)
    path.rename(tmp_path / video)
    for number in (0, 17, 36):
        save(tmp_path / masks / f"{number:05}.png", videos.numbered(shown[number]))
    dataset = ClipDataset(tmp_path, pipeline=PIPELINE, video_backend=backend)
    dataset[1]  # a reader opened here must not be shared with the workers

    found = []
    for batch in DataLoader(dataset, num_workers=2, collate_fn=pseudo_collate):
        for frame, (sample,) in zip(
            batch["inputs"][0], batch["data_samples"], strict=True
        ):
            if sample.scored:
                found.append(videos.number_in(frame[0].numpy()))
                mask = np.uint8(255) * sample.gt_sem_seg.data[0].numpy()
                assert videos.number_in(mask) == found[-1]
    assert found == [shown[number] for number in (0, 17, 36)]


def test_a_mask_past_the_last_frame_is_named(tmp_path):
    videos.write(tmp_path / "fox/a.mp4", map(videos.numbered, range(3)))
    save(tmp_path / "fox/GT/3.png", videos.numbered(3))
    with pytest.raises(InputError, match=r"3\.png: needs a frame number .* 0 to 2"):
        ClipDataset(tmp_path)
