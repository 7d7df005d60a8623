import pytest
import torch

from mmvcod.apis import test_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from tests.helpers import small_config


def test_our_checkpoints_are_plain_data_with_their_config(checkpoint):
    record = torch.load(checkpoint, weights_only=True)["meta"]["mmvcod"]
    assert record["format_version"] == 1
    assert record["config"]["model"]["neck"][1]["type"] == "TAANeck"
    assert record["trained_on"] == ["ant", "bee", "cod", "eel"]


def test_pickled_objects_come_back_inert(tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    content = dict(state_dict={"w": torch.ones(2)}, extra=Toucher())
    torch.save(content, tmp_path / "foreign.pth")
    assert read_checkpoint(tmp_path / "foreign.pth")["state_dict"]["w"].sum() == 2
    assert not (tmp_path / "touched").exists()


def test_a_damaged_checkpoint_is_named(checkpoint, tmp_path):
    (tmp_path / "half.pth").write_bytes(checkpoint.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"half\.pth: damaged"):
        read_checkpoint(tmp_path / "half.pth")


def test_missing_weights_never_test_as_random_ones(clips_root, checkpoint, tmp_path):
    weights = read_checkpoint(checkpoint)["state_dict"]
    torch.save(
        {k: v for k, v in weights.items() if "neck.0" not in k}, tmp_path / "a.pth"
    )
    with pytest.raises(InputError, match=r"missing: neck\.0\.positive"):
        test_model(small_config(clips_root, tmp_path), tmp_path / "a.pth")
