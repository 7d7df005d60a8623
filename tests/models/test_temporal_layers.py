import itertools

import numpy as np
import pytest
import torch
from torchvision.ops import deform_conv2d

from mmvcod.errors import InputError
from mmvcod.models.layers.central_difference import CentralDifferenceConv3d
from mmvcod.models.layers.deformable import TemporalDeformConv
from tests.helpers import randomise

pytestmark = pytest.mark.usefixtures("mmseg_scope")


def equation_5(clip, weight, theta):
    """The first form of Eq. 5, literally. Time repeats its ends; space pads zeros."""
    frames, _, height, width = clip.shape
    out = np.zeros((frames, len(weight), height, width))
    for t, y, x in np.ndindex(frames, height, width):
        for dt, dy, dx in itertools.product((-1, 0, 1), repeat=3):
            inside = 0 <= y + dy < height and 0 <= x + dx < width
            moment = min(max(t + dt, 0), frames - 1)
            centre = clip[t, :, y, x]
            neighbour = clip[moment, :, y + dy, x + dx] if inside else 0 * centre
            w = weight[:, :, dt + 1, dy + 1, dx + 1]
            out[t, :, y, x] += theta * w @ (neighbour - centre)
            out[t, :, y, x] += (1 - theta) * w @ neighbour
    return out


@pytest.mark.parametrize("frames", [1, 4])
@pytest.mark.parametrize("theta", [0, 0.158, 1])
def test_central_difference_is_equation_5(theta, frames):
    conv = CentralDifferenceConv3d(2, 3, frames, theta).double()
    clips = torch.randn(2, frames, 2, 4, 5, dtype=torch.float64)
    weight = conv.weight.detach().numpy()
    expected = np.concatenate([equation_5(c.numpy(), weight, theta) for c in clips])
    np.testing.assert_allclose(conv(clips.flatten(0, 1)).detach(), expected, atol=1e-12)


def test_learned_theta_starts_at_the_given_value_and_gets_a_gradient():
    fixed = CentralDifferenceConv3d(2, 2, 3, 0.458)
    learned = CentralDifferenceConv3d(2, 2, 3, 0.458, learn_theta=True)
    learned.load_state_dict(fixed.state_dict(), strict=False)
    x = torch.randn(3, 2, 4, 4)
    torch.testing.assert_close(learned(x), fixed(x))
    learned(x).square().sum().backward()
    assert learned.theta_logit.grad != 0


@pytest.mark.parametrize(
    ("kernel", "temporal", "groups"), [(1, 1, 1), (3, 1, 2), (1, 3, 1), (3, 3, 2)]
)
def test_deformable_matches_torchvision_in_outputs_and_gradients(
    kernel, temporal, groups
):
    layer = randomise(TemporalDeformConv(4, 3, 3, kernel, temporal, groups).double())
    x = torch.randn(6, 4, 5, 7).double().requires_grad_()
    offset = (3 * torch.randn(6, 2 * layer.num_samples, 5, 7).double()).requires_grad_()
    mask = torch.rand(6, layer.num_samples, 5, 7).double().requires_grad_()

    earlier, later = [0, 0, 1, 3, 3, 4], [1, 2, 2, 4, 5, 5]
    tapped = x if temporal == 1 else torch.cat([x[earlier], x, x[later]], dim=1)
    expected = deform_conv2d(
        tapped, offset, layer.weight, layer.bias, padding=kernel // 2, mask=mask
    )
    actual = layer(x, offset, mask)
    torch.testing.assert_close(actual, expected)

    inputs, upstream = (x, offset, mask, *layer.parameters()), torch.randn_like(actual)
    torch.testing.assert_close(
        torch.autograd.grad(actual, inputs, upstream),
        torch.autograd.grad(expected, inputs, upstream),
    )


def copying_layer(channels):
    layer = TemporalDeformConv(channels, channels, num_frames=1)
    layer.weight.data = torch.eye(channels)[..., None, None]
    return layer


def test_a_known_offset_undoes_a_known_shift():
    x = torch.randn(1, 3, 10, 12)
    moved = x.roll((2, -3), dims=(2, 3))
    offset = torch.tensor([2.0, -3.0]).view(1, 2, 1, 1).expand(1, 2, 10, 12)
    restored = copying_layer(3)(moved, offset, torch.ones(1, 1, 10, 12))
    torch.testing.assert_close(restored[..., :-2, 3:], x[..., :-2, 3:])


def test_sampling_positions_keep_their_fractions_under_bf16():
    stripes = (torch.arange(600) % 2).view(1, 1, 1, 600).bfloat16()
    offset = torch.tensor([0, 0.5]).view(1, 2, 1, 1).expand(1, 2, 1, 600).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        halfway = copying_layer(1)(stripes, offset, torch.ones_like(stripes))
    assert halfway[..., :-1].float().sub(0.5).abs().max() < 0.01


def test_a_batch_that_is_not_whole_clips_is_refused():
    with pytest.raises(InputError, match="not whole clips of 5"):
        CentralDifferenceConv3d(1, 1, 5, 0.1)(torch.zeros(7, 1, 3, 3))
