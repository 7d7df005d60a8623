# Stage one for vcod/light.py.
_base_ = "cod10k.py"

widths = [32] * 4
model = dict(
    backbone=dict(encoder=dict(model_name="pvt_v2_b0"), channels=32, scales=(1.0,)),
    neck=[dict(type="MFSNeck", in_channels=widths)],
    decode_head=dict(in_channels=widths, channels=32),
)
_base_.train_dataloader.dataset.pipeline[2].scale = (384, 384)
_base_.val_dataloader.dataset.pipeline[1].scale = (384, 384)
_base_.test_dataloader.dataset.pipeline[1].scale = (384, 384)
