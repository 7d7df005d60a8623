import cv2
import numpy as np
import pytest
import torch

from mmvcod.analysis.inner_figures import sampling_figure
from mmvcod.analysis.inner_maps import inner_maps
from mmvcod.cli.main import main
from mmvcod.inference.loading import build_model
from mmvcod.media.images import read_frame
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_state


@pytest.fixture
def loaded():
    cfg = load_config("vcod/demo.py")
    cfg.model.neck[0].num_heads = 2
    loaded = build_model(cfg.to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict()))
    return loaded


@pytest.fixture
def frames(clips_root):
    return list(map(read_frame, sorted(clips_root.glob("test/yak/Imgs/*"))[:5]))


@torch.no_grad()
def test_attention_and_motion_equal_a_direct_computation(loaded, frames):
    maps, model = inner_maps(loaded, frames, level=2), loaded.model
    resized = np.stack([cv2.resize(frame[..., ::-1], (96, 96)) for frame in frames])
    bgr = list(torch.tensor(resized).permute(0, 3, 1, 2))
    pyramid = model.backbone(model.data_preprocessor(dict(inputs=bgr))["inputs"])
    mfs, taa = (neck.levels["2"] for neck in model.neck)

    tokens = pyramid[2].flatten(2).transpose(1, 2)
    concepts = mfs.concept(model.neck[0].concepts()).expand(5, -1, -1)
    keys = torch.cat([tokens, concepts], 1)
    reference = torch.nn.MultiheadAttention(24, 2, bias=False, batch_first=True)
    reference.in_proj_weight[:] = torch.cat(
        [mfs.query.weight, mfs.key.weight, mfs.value.weight]
    )
    weights = reference(tokens, keys, keys)[1]
    peaks = maps.attention.peaks @ (4, 1)  # the level has 4 x 4 cells
    for found, expected in (
        (maps.attention.from_peak, weights[range(5), peaks, :16]),
        (maps.attention.to_concepts, weights[..., 16:].sum(2)),
        (maps.alignment.motion, taa.motion(model.neck[0](pyramid)[2]).norm(dim=1)),
    ):
        np.testing.assert_allclose(found.ravel(), expected.ravel(), 1e-3, 1e-5)


def test_a_known_shift_is_read_and_drawn(loaded, frames):
    trajectory = loaded.model.neck[1].levels["0"].trajectory
    trajectory.weight.data.zero_()
    trajectory.bias.data = torch.tensor([1.0, -2.0, 0.0])  # dy, dx, the mask's logit
    maps = inner_maps(loaded, frames[:3])  # a short clip
    assert maps.alignment.offsets.shape == (3, 2, 16, 16)
    assert (maps.alignment.offsets.transpose(0, 2, 3, 1) == (1, -2)).all()
    assert (maps.alignment.mask == 0.5).all()

    figure = sampling_figure(frames[:3], [*"abc"], maps.probabilities, maps.alignment)
    rigid, moved = (figure.axes[at].collections[-1].get_offsets() for at in (0, 3))
    np.testing.assert_allclose(moved - rigid - (-2 / 16, 1 / 16), 0, atol=1e-6)


@pytest.mark.slow
def test_the_command_writes_three_figures(checkpoint, clips_root, tmp_path, capsys):
    def inspect(*options):
        arguments = "--weights", checkpoint, "--out", tmp_path, *options
        return main(
            ["inspect", str(clips_root / "test/yak/Imgs"), *map(str, arguments)]
        )

    short = clips_root / "test/sea slug/GT"
    assert inspect("--maps", f"other={short}") == 1
    assert "no image for the frames 00003, 00004" in capsys.readouterr().err
    assert inspect("--level", 7) == 1
    assert inspect("--truth", clips_root / "test/yak/GT", "--step", 2) == 0
    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == ["necks.png", "sampling.png", "strip.png"]
