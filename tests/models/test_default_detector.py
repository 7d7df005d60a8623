"""The default detector's parts, against direct computations and made-up scenes."""

import cv2
import numpy as np
import pytest
import timm
import torch
import torch.nn.functional as F
from safetensors.torch import save_file

from mmvcod.datasets.transforms.patch_resize import ResizeToPatches
from mmvcod.datasets.transforms.random_view import IgnoreOtherObjects, RandomView
from mmvcod.errors import InputError
from mmvcod.models.methods.default import CueFusion, FrozenEncoder, ResidualMotion
from mmvcod.models.methods.default.encoder import encoder_folder
from mmvcod.models.methods.default.fusion import match_patches
from tests.helpers import blob, grey

NAME = "vit_small_patch14_reg4_dinov2.lvd142m"
SMALL = dict(depth=2, embed_dim=24, num_heads=2)


def test_the_encoder_reads_a_folder_and_saves_nothing(tmp_path):
    original = timm.create_model(NAME, dynamic_img_size=True, **SMALL).eval()
    save_file(original.state_dict(), tmp_path / "model.safetensors")
    with encoder_folder(tmp_path):
        encoder = FrozenEncoder(NAME, **SMALL)
        with pytest.raises(InputError, match=f"from {tmp_path}.*--encoder"):
            FrozenEncoder(NAME, **SMALL | dict(depth=3))
    x = torch.randn(2, 3, 28, 42)
    tokens = original.forward_features(x)[:, original.num_prefix_tokens :]
    torch.testing.assert_close(encoder(x)[0].flatten(2).mT, tokens)
    assert not encoder.state_dict() and not list(encoder.parameters())


def panning(pan, step=None, clock=False):
    """Three frames of a panning camera, with an animal that moves by ``step``."""
    rng = np.random.default_rng(0)
    ground = cv2.GaussianBlur(rng.normal(size=(300, 400)), (0, 0), 2)
    ground = np.clip(120 + 40 * ground / ground.std(), 0, 255).astype(np.uint8)
    frames = []
    for time in range(3):
        frame = ground[20:188, 20 + pan * time : 300 + pan * time].copy()
        if step is not None:
            left = 112 + (step - pan) * (time - 1)
            frame[70:112, left : left + 42] = ground[250:292, :42]
        if clock:
            frame[:28, :100] = 0
            cv2.putText(frame, f"12:0{time}", (4, 22), 0, 0.8, 255, 2)
        frames.append(frame)
    return torch.tensor(np.stack(frames))


@pytest.mark.parametrize("pan", [0, 9])
def test_motion_marks_the_animal_and_not_the_cameras_pan(pan):
    assert ResidualMotion()(panning(pan), (12, 20)).max() < 0.1
    motion = ResidualMotion()(panning(pan, step=4), (12, 20))[1]
    assert motion[5:8, 8:11].min() > 1
    motion[4:9, 7:12] = 0
    assert motion.max() < 0.3


def test_one_frame_has_no_motion():
    assert not ResidualMotion()(panning(0, step=4)[:1], (12, 20)).any()


def test_each_patch_finds_its_twin_in_a_shuffled_frame():
    torch.manual_seed(0)
    first, order = torch.randn(8, 12), torch.randperm(12)
    matches, weights = match_patches(
        torch.stack([first, first[:, order]]).view(2, 8, 3, 4)
    )
    assert matches[12:].tolist() == [[int(at), 12 + n] for n, at in enumerate(order)]
    torch.testing.assert_close(weights, torch.full((24, 2), 0.5))


def cue(*peaks, ground):
    values = torch.full((1, 1, 16, 24), ground)
    for left, height in peaks:
        values[..., 6:10, left : left + 4] = height
    return values


def outlined(appearance, motion):
    logits = CueFusion().outline_peaks(appearance, motion)
    return F.avg_pool2d(logits.sigmoid(), 4)[0, 0]


def test_two_animals_of_unequal_evidence_are_both_outlined():
    found = outlined(cue((3, 4.0), (16, 1.0), ground=-5.0), cue(ground=0.0))
    assert torch.equal(found > 0.4, cue((3, 1), (16, 1), ground=0)[0, 0].bool())
    expected = (4 * (torch.tensor([4.0, 1.0]) - 0.4)).sigmoid()
    torch.testing.assert_close(found[7, [4, 17]], expected, atol=0.01, rtol=0)


def test_motion_lifts_a_doubtful_shape_but_not_plain_background():
    moving = cue((3, 2.0), ground=0.0)
    assert outlined(cue((3, -1.0), ground=-5.0), 0 * moving).max() < 0.5
    assert outlined(cue((3, -1.0), ground=-5.0), moving).max() > 0.5
    assert outlined(cue(ground=-5.0), 100 * moving).max() < 0.5


@pytest.mark.parametrize("seed", range(5))
def test_a_random_view_keeps_the_mask_on_its_object(seed):
    np.random.seed(seed)
    mask = blob(seed, (120, 160))
    frame = np.dstack([grey(mask)] * 3)
    sample = dict(img=frame, gt_seg_map=mask.astype("u1"), seg_fields=["gt_seg_map"])
    view = RandomView(112, blur=0)(sample)
    assert ((view["img"][..., 0] > 127) == view["gt_seg_map"]).mean() > 0.97


def test_only_the_named_sequences_keep_their_foreground():
    ignore, labels = IgnoreOtherObjects(["dog"]), np.array([[0, 1]], np.uint8)
    for sequence, expected in (("dog", 1), ("car", 255)):
        result = ignore(dict(sequence=sequence, gt_seg_map=labels))
        assert result["gt_seg_map"].tolist() == [[0, expected]]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [((720, 1280), (322, 560)), ((1280, 720), (560, 322)), ((1, 1), (420, 420))],
)
def test_any_shape_gets_about_the_same_number_of_patches(shape, expected):
    frame = np.zeros((*shape, 3), np.uint8)
    assert ResizeToPatches(920)(dict(img=frame))["img_shape"] == expected
