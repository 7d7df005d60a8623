import io
import tarfile
import zipfile

import pytest
import torch

from mmvcod.apis import test_model, train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from tests.helpers import epoch_config, small_config


def test_our_checkpoints_are_plain_data_with_their_config(checkpoint):
    record = torch.load(checkpoint, weights_only=True)["meta"]["mmvcod"]
    assert record["format_version"] == 1
    assert record["config"]["model"]["neck"][1]["type"] == "TAANeck"
    assert record["trained_on"] == ["ant", "bee", "cod", "eel"]


class Toucher:
    """Creates a file if it is ever unpickled freely."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_objects_come_back_inert_or_are_refused(zipped, tmp_path):
    content = dict(state_dict={"w": torch.ones(2)}, extra=Toucher(tmp_path / "touched"))
    path = tmp_path / "foreign.pth"
    torch.save(content, path, _use_new_zipfile_serialization=zipped)
    if zipped and torch.__version__ >= "2.6":
        assert read_checkpoint(path)["state_dict"]["w"].sum() == 2
    else:
        with pytest.raises(InputError, match="not a checkpoint of plain weights"):
            read_checkpoint(path)
    assert not (tmp_path / "touched").exists()


def test_formats_that_old_torch_loads_unrestricted_are_refused(tmp_path):
    torch.save({}, tmp_path / "script.pth")
    with zipfile.ZipFile(tmp_path / "script.pth", "a") as archive:
        archive.writestr("script/constants.pkl", b"")  # how torch tells TorchScript
    with tarfile.open(tmp_path / "tar.pth", "w") as archive:
        archive.addfile(tarfile.TarInfo("storages"), io.BytesIO())
    for name, cause in (("script.pth", "TorchScript"), ("tar.pth", "a tar archive")):
        with pytest.raises(InputError, match="plain weights") as refusal:
            read_checkpoint(tmp_path / name)
        assert cause in str(refusal.value.__cause__)


def test_init_cfg_loads_weights_under_the_same_rule(clips_root, checkpoint, tmp_path):
    weights, path = read_checkpoint(checkpoint)["state_dict"], tmp_path / "given.pth"
    cfg = small_config(clips_root, tmp_path, max_iters=1)
    cfg.model.decode_head.init_cfg = dict(
        type="Pretrained", checkpoint=str(path), prefix="decode_head."
    )
    cfg.optim_wrapper.optimizer.lr = 0
    content = dict(state_dict=weights, extra=Toucher(tmp_path / "touched"))
    torch.save(content, path, _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match=r"given\.pth: damaged, or not"):
        train_model(cfg)
    assert not (tmp_path / "touched").exists()

    torch.save(weights, path)
    key = "decode_head.conv_seg.weight"
    assert read_checkpoint(train_model(cfg))["state_dict"][key].equal(weights[key])


def test_resuming_runs_no_stored_config_and_follows_no_stored_path(
    clips_root, checkpoint, tmp_path
):
    content, kept = torch.load(checkpoint, weights_only=True), tmp_path / "kept.pth"
    kept.touch()
    text = f"open({str(tmp_path / 'touched')!r}, 'w').close()"
    content["meta"].update(cfg=text, config=text)
    content["message_hub"]["runtime_info"].update(cfg=text, best_ckpt=str(kept))
    torch.save(content, tmp_path / "epoch_1.pth")
    cfg = epoch_config(clips_root, tmp_path)
    cfg.train_cfg.max_epochs, cfg.resume = 1, True
    train_model(cfg)
    assert (tmp_path / "best_cod_sm_epoch_1.pth").exists()
    assert kept.exists()
    assert not (tmp_path / "touched").exists()


def test_a_newer_format_is_refused(tmp_path):
    meta = dict(mmvcod=dict(format_version=2))
    torch.save(dict(state_dict={}, meta=meta), tmp_path / "new.pth")
    with pytest.raises(InputError, match="format 2, from a newer mmvcod"):
        read_checkpoint(tmp_path / "new.pth")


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
