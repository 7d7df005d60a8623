# Stage one for vcod/light.py.
_base_ = "cod10k.py"

widths = [32] * 4
model = dict(
    backbone=dict(encoder=dict(model_name="pvt_v2_b0"), channels=32, scales=(1.0,)),
    neck=[dict(type="MFSNeck", in_channels=widths)],
    decode_head=dict(in_channels=widths, channels=32),
)
_base_.train_pipeline[2].scale = (384, 384)
_base_.test_pipeline[1].scale = (384, 384)
train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
