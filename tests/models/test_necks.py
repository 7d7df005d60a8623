import pytest
import torch
import torch.nn.functional as F
from torchvision.ops import deform_conv2d

from mmvcod.errors import InputError
from mmvcod.models import MFSNeck, TAANeck
from tests.helpers import randomise

pytestmark = pytest.mark.usefixtures("mmseg_scope")


@pytest.mark.parametrize("sum_concepts", [False, True])
def test_mfs_is_equations_1_to_4(sum_concepts):
    neck = MFSNeck([6], num_primitives=3, primitive_dim=5, sum_concepts=sum_concepts)
    block = randomise(neck.double()).levels["0"]
    frames = torch.randn(2, 6, 3, 4, dtype=torch.float64)

    alpha = 1 / (1 + torch.exp(-neck.gate_logits))
    concepts = alpha * neck.positive + (1 - alpha) * neck.negative
    if sum_concepts:
        concepts = concepts.sum(0)[None]
    for frame, actual in zip(frames, neck([frames])[0], strict=True):
        tokens = frame.reshape(6, 12).T
        x = torch.cat([tokens, concepts @ block.concept.weight.T + block.concept.bias])
        q, k, v = (x @ w.weight.T for w in (block.query, block.key, block.value))
        attended = (torch.softmax(q @ k.T / 6**0.5, dim=1) @ v)[:12]
        expected = tokens + attended @ block.out.weight.T + block.out.bias
        torch.testing.assert_close(actual, expected.T.reshape(6, 3, 4))


def test_mfs_works_on_the_two_coarsest_levels_by_default():
    pyramid = [torch.randn(1, 4, size, size) for size in (16, 8, 4, 2)]
    outputs = randomise(MFSNeck([4] * 4))(pyramid)
    untouched = [torch.equal(*pair) for pair in zip(pyramid, outputs, strict=True)]
    assert untouched == [True, True, False, False]


def test_taa_is_equations_6_and_7():
    neck = randomise(TAANeck([4], num_frames=3).double())
    block = neck.levels["0"]
    spatial = torch.randn(3, 4, 6, 5, dtype=torch.float64)

    temporal = block.motion(spatial)
    volume = F.pad(temporal.transpose(0, 1)[None], (0, 0, 0, 0, 1, 1), "replicate")
    phi = F.conv3d(volume, *block.trajectory.parameters(), padding=(0, 1, 1))
    phi = phi[0].transpose(0, 1)
    aligned = deform_conv2d(
        spatial, phi[:, :2], *block.align.parameters(), mask=phi[:, 2:].sigmoid()
    )
    torch.testing.assert_close(neck([spatial])[0], temporal + aligned)


@pytest.mark.parametrize(
    "options",
    [
        dict(theta=0),
        dict(theta=1),
        dict(learn_theta=True),
        dict(kernel_size=3, temporal_size=3, deform_groups=2),
    ],
)
def test_necks_start_as_the_identity(options):
    pyramid = (torch.randn(10, 4, 7, 9), torch.randn(10, 6, 4, 5))
    for neck in (MFSNeck([4, 6]), TAANeck([4, 6], **options)):
        neck.init_weights()
        torch.testing.assert_close(neck(pyramid), pyramid)


def test_the_motion_start_is_a_second_difference_in_time():
    clip = torch.tensor([0.0, 1, 4, 9, 16]).view(5, 1, 1, 1).expand(5, 2, 3, 3)
    (out,) = TAANeck([2], start="motion")([clip])
    assert out[:, 0, 1, 1].tolist() == pytest.approx([1, 2, 2, 2, -7])


def test_a_pyramid_of_other_widths_is_refused():
    with pytest.raises(InputError, match=r"in_channels=\[4, 4\] was given \[4\]"):
        TAANeck([4, 4])([torch.zeros(5, 4, 2, 2)])
