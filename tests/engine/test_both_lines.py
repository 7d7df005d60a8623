"""What only upstream OpenMMLab can show. `make test-upstream` runs these."""

import os
import subprocess
from importlib.util import find_spec

import numpy as np
import pytest
import torch

from mmvcod.apis import test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.media.images import read_map
from mmvcod.models import TAANeck
from tests.helpers import randomise, small_config

OTHER_PYTHON = os.environ.get("MMVCOD_OTHER_PYTHON")
RESUME_AND_TEST = """
from mmvcod.apis import test_model, train_model
test_model("cfg.py", train_model("cfg.py"), out_dir="there")
"""


@pytest.mark.skipif(not find_spec("mmcv._ext"), reason="mmcv has no compiled ops")
@pytest.mark.parametrize(
    "options", [{}, dict(kernel_size=3, temporal_size=3, deform_groups=2)]
)
def test_taa_on_mmcvs_op_matches_the_portable_path(options, mmseg_scope):
    portable = randomise(TAANeck([8, 4], num_frames=3, **options), 0.1)
    compiled = TAANeck([8, 4], num_frames=3, backend="mmcv", **options)
    compiled.load_state_dict(portable.state_dict())
    pyramid = [torch.randn(6, 8, 9, 12), torch.randn(6, 4, 5, 6)]
    upstream = [torch.randn_like(level.requires_grad_()) for level in pyramid]

    def outputs_and_gradients(neck):
        outputs = neck(pyramid)
        inputs = [*pyramid, *neck.parameters()]
        return outputs, torch.autograd.grad(outputs, inputs, upstream)

    with torch.profiler.profile() as profile:
        actual = outputs_and_gradients(compiled)
    assert "ModulatedDeformConv2dFunction" in {event.name for event in profile.events()}
    expected = outputs_and_gradients(portable)
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=1e-4)


@pytest.mark.skipif(not OTHER_PYTHON, reason="needs both OpenMMLab lines installed")
def test_a_run_moves_to_the_other_line_and_back(clips_root, tmp_path):
    def config(max_iters):
        cfg = small_config(clips_root, tmp_path / "run", max_iters)
        cfg.update(resume=True)
        cfg.test_cfg = dict(type="ClipTestLoop")  # in fp32
        return cfg

    train_model(config(4))
    config(8).dump(tmp_path / "cfg.py")
    subprocess.run([OTHER_PYTHON, "-c", RESUME_AND_TEST], cwd=tmp_path, check=True)
    test_model(config(8), tmp_path / "run/iter_8.pth", out_dir=tmp_path / "here")
    here, there = (
        np.array([read_map(path) for path in sorted(tmp_path.glob(f"{name}/*/*"))], int)
        for name in ("here", "there")
    )
    assert len(here) == 22
    assert np.ptp(here) > 5
    assert np.abs(here - there).max() <= 1
    last = read_checkpoint(train_model(config(9)))
    assert last["optimizer"]["state"][0]["step"] == 9
