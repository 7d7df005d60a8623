import json

import pytest
import timm
from mmseg.registry import MODELS
from torch import nn

from mmvcod.cli.main import main

SMALL_MODEL = """
_base_ = "mmvcod::vcod/demo.py"
model = dict(
    backbone=dict(_delete_=True, type="OneConvolution"),
    neck=[
        dict(type="MFSNeck", in_channels=[8], num_primitives=2, primitive_dim=4),
        dict(type="TAANeck", in_channels=[8], num_frames=5),
    ],
    decode_head=dict(
        _delete_=True, type="FCNHead", in_channels=8, channels=8, num_convs=0,
        concat_input=False, num_classes=2,
    ),
)
"""


@MODELS.register_module(force=True)
class OneConvolution(nn.Conv2d):
    def __init__(self):
        super().__init__(3, 8, kernel_size=4, stride=4)

    def forward(self, x):
        return (super().forward(x),)


@pytest.fixture
def config(tmp_path):
    (tmp_path / "small.py").write_text(SMALL_MODEL)
    return str(tmp_path / "small.py")


def info(capsys, *arguments):
    assert main(["info", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_flops_and_parameters_equal_a_hand_count(config, capsys):
    facts = info(capsys, config, "--size", 16, 24)
    cells, tokens = 4 * 6, 4 * 6 + 2  # MFS adds two concepts to the cells
    backbone = cells * 3 * 4 * 4 * 8
    projections = 2 * 4 * 8 + (2 * cells + 2 * tokens) * 8 * 8
    attention = 2 * cells * tokens * 8
    taa = cells * (27 * 8 * 8 + 27 * 8 * 3 + 8 * 8)
    head = cells * 8 * 2
    assert facts["flops"] == backbone + projections + attention + taa + head

    mfs = 2 * 2 * 4 + 2 + (4 * 8 + 8) + 4 * 8 * 8 + 8
    taa = 27 * 8 * 8 + (27 * 8 * 3 + 3) + (8 * 8 + 8)
    parts = dict(backbone=3 * 4 * 4 * 8 + 8, neck=mfs + taa, decode_head=8 * 2 + 2)
    assert facts["parameters_by_part"] == parts
    assert facts["parameters"] == sum(parts.values())
    assert facts["frames_per_second"] > 0


def test_a_checkpoint_counts_as_its_config_does(checkpoint, capsys):
    facts = info(capsys, checkpoint, "--no-speed")
    assert facts == info(capsys, "vcod/demo.py", "--no-speed")
    assert (facts["input_size"], facts["clip_length"]) == ([96, 96], 5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--size", "8", "8"), "cannot run on 8 x 8 pixels"),
        (("--cfg-options", "model.backbone.type=Nope"), "Nope"),
    ],
)
def test_a_model_that_cannot_run_gets_one_line(options, cause, capsys):
    assert main(["info", "vcod/demo.py", *options]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_a_frozen_encoder_counts(capsys):
    options = "--no-speed", "--size", 56, 56, "--cfg-options", "model.clip.length=3"
    facts = info(capsys, "default", *options, "model.backbone.load_weights=False")
    dinov2 = timm.create_model("vit_small_patch14_reg4_dinov2")
    expected = sum(parameter.numel() for parameter in dinov2.parameters())
    assert facts["parameters_by_part"]["backbone"] == expected
