"""The converter's bookkeeping, on our own weights under ZoomNeXt's names."""

import re

import pytest
import torch

from mmvcod.apis import VCODInferencer, convert_weights
from mmvcod.engine.checkpoints import load_weights, read_checkpoint
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.zoo.configs import load_config
from tests.helpers import randomise
from tests.models.test_backbones import official_name

PARTS = {
    "projections": {
        **{
            "reduce": "conv1x1_1",
            "pooled": "conv1x1_2",
            "mix": "fuse.0",
            "smooth": "fuse.1",
        },
        **{f"dilated.{n}": f"conv3x3_{n + 1}" for n in range(3)},
    },
    "merges": {
        **{f"before_resize.{n}": f"conv_{view}_pre" for n, view in enumerate("lms")},
        **{f"after_resize.{n}": f"conv_{view}" for n, view in enumerate("lms")},
        **{"keys": "conv_lms", "values": "initial_merge", "attention": "trans"},
    },
    "stages": {
        **{"expand": "expand_conv", "chain": "interact", "fuse": "fuse.1"},
        **{"gate.0": "gate_genator.1", "gate.2": "gate_genator.3"},
        "temporal.key_value": "fuse.0.temperal_proj_kv",
        "temporal.mix": "fuse.0.temperal_proj.0",
        "temporal.out": "fuse.0.temperal_proj.2",
    },
}


def zoomnext_name(key):
    if key.startswith("backbone.encoder.model."):
        return "encoder." + official_name(key.split(".", 3)[3])
    _, kind, rest = key.split(".", 2)
    if kind == "conv_seg":
        return f"predictor.2.{rest}"
    level, rest = rest.split(".", 1)
    if kind == "refine":
        return f"{('tra_1', 'predictor')[int(level)]}.1.{rest}"
    for ours, theirs in PARTS[kind].items():
        if rest.startswith(ours):
            rest = theirs + rest.removeprefix(ours)
            break
    prefix = dict(projections="tra", merges="siu", stages="hmu")[kind]
    return f"{prefix}_{int(level) + 2}.{rest}"


@pytest.fixture(scope="module")
def weights():
    torch.manual_seed(0)
    model = build_model(load_config("zoomnext/b2_moca_mask.py").to_dict()).model
    return randomise(model, 0.01).state_dict()


def save_as_zoomnext(weights, path, **changes):
    theirs = {zoomnext_name(key): tensor for key, tensor in weights.items()}
    theirs["normalizer.mean"] = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
    theirs["normalizer.std"] = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
    theirs = {
        key: value for key, value in (theirs | changes).items() if value is not None
    }
    torch.save(theirs, path)
    return len(theirs)


@pytest.mark.parametrize("num_frames", [1, 5])
def test_every_tensor_is_placed_or_accounted_for(num_frames, weights, tmp_path):
    one_frame = {
        zoomnext_name(key): tensor[:1, :1]
        for key, tensor in weights.items()
        if num_frames == 1 and "temporal" in key
    }
    total = save_as_zoomnext(weights, tmp_path / "theirs.pth", **one_frame)
    done = convert_weights(tmp_path / "theirs.pth", tmp_path / "ours.pth")
    assert (done.title, done.num_frames) == ("ZoomNeXt", num_frames)
    assert done.converted + sum(map(len, done.left_out.values())) == total == 852

    inferencer = VCODInferencer(weights=tmp_path / "ours.pth")
    assert inferencer.clip_len == num_frames
    for key, tensor in inferencer.loaded.model.state_dict().items():
        assert torch.equal(tensor, weights[key])

    stage_two = build_model(load_config("vcod/yuv20k_b2.py").to_dict()).model
    converted = read_checkpoint(tmp_path / "ours.pth")["state_dict"]
    new = load_weights(stage_two, converted, "ours.pth", partial=True)
    assert all(re.match(r"neck\.|.*\.temporal\.", key) for key in new)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"extra.weight": torch.zeros(1)}, r"unexpected: extra\.weight"),
        ({"tra_2.conv.weight": None}, r"missing: backbone\.projections\.0\.conv"),
        ({"normalizer.std": torch.ones(3, 1, 1)}, "not ImageNet's"),
    ],
)
def test_an_odd_tensor_is_an_error(changes, message, weights, tmp_path):
    save_as_zoomnext(weights, tmp_path / "theirs.pth", **changes)
    with pytest.raises(InputError, match=message):
        convert_weights(tmp_path / "theirs.pth", tmp_path / "ours.pth")
    assert not (tmp_path / "ours.pth").exists()
