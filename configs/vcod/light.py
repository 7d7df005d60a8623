# Stage two of a model for machines without a GPU. Stage one: icod/cod10k_light.py.
_base_ = "yuv20k.py"

widths = [32] * 4
model = dict(
    backbone=dict(encoder=dict(model_name="pvt_v2_b0"), channels=32, scales=(1.0,)),
    neck=[
        dict(type="MFSNeck", in_channels=widths),
        dict(type="TAANeck", in_channels=widths, num_frames=5),
    ],
    decode_head=dict(in_channels=widths, channels=32),
)
_base_.train_dataloader.dataset.pipeline[2].scale = (384, 384)
_base_.val_dataloader.dataset.pipeline[1].scale = (384, 384)
_base_.test_dataloader.dataset.pipeline[1].scale = (384, 384)
