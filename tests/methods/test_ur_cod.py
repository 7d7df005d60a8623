import pytest
import timm
import torch
import torch.nn.functional as F

from mmvcod.apis import train_model
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from mmvcod.zoo.config_edits import drop_validation, set_data, set_max_iters
from mmvcod.zoo.configs import load_config
from tests.parity import Parity, save_published


class TestURCOD(Parity):
    name = "ur_cod"
    also = ("sinet_v2",)

    def targets(self, inputs, masks):
        edges = F.max_pool2d(masks, 3, 1, 1) - masks
        return dict(gt_sem_seg=masks.long(), gt_edge_map=edges.long())

    def test_loss(self, detector, at_epoch, monkeypatch):
        monkeypatch.setattr(detector.loaded.model.backbone, "sample_at_test", True)
        at_epoch(51, 100)
        torch.manual_seed(0)  # the official code drew its two codes from this seed
        super().test_loss(detector)

    def test_another_size_is_refused(self, detector):
        with pytest.raises(InputError, match="built for 352 pixels"):
            detector.loaded.model(torch.zeros(1, 3, 320, 320))


@pytest.mark.slow
def test_training_starts_from_sinet_v2_and_imagenet(clips_root, tmp_path):
    imagenet = timm.create_model("resnet18").state_dict()
    torch.save(imagenet, tmp_path / "imagenet.pth")
    cfg = load_config("ur_cod/ur-cod_resnet50_cod10k-camo.py")
    for encoder in cfg.model.backbone.encoder, cfg.model.backbone.edge_encoder:
        encoder.update(model_name="resnet18", pretrained=str(tmp_path / "imagenet.pth"))
    cfg.model.decode_head.in_channels = [64, 128, 256, 512]
    cfg.model.backbone.input_size = 192
    cfg.train_dataloader.dataset.pipeline[2].scale = (192, 192)
    cfg.train_dataloader.update(batch_size=1, num_workers=0)
    guide = save_published("sinet_v2", tmp_path)
    cfg.update(work_dir=str(tmp_path), load_from=str(guide), log_level="WARNING")
    set_data(cfg, data_root=clips_root)
    drop_validation(cfg)
    set_max_iters(cfg, 1)

    trained = read_checkpoint(train_model(cfg))["state_dict"]
    for ours in "backbone.encoder", "backbone.edge_net.encoder":
        change = trained[f"{ours}.model.conv1.weight"] - imagenet["conv1.weight"]
        assert 0 < change.abs().max() < 1e-4  # one step of Adam
    kept = trained["backbone.guide.model.backbone.model.bn1.running_mean"]
    assert kept.equal(torch.load(guide)["resnet.bn1.running_mean"])
