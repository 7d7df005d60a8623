# Stage one for resnet18_stage_two.py.
_base_ = "resnet18_stage_two.py"

model = dict(
    neck=[dict(type="MFSNeck", in_channels=[64] * 4)], decode_head=dict(num_frames=1)
)
optim_wrapper = dict(
    optimizer=dict(lr=1e-3),
    paramwise_cfg=dict(custom_keys={"encoder": dict(lr_mult=0.1)}),
)
images = dict(data_root="data/COD10K-v3", clip_len=1, overlap=0)
train_dataloader = dict(batch_size=4, dataset=images)
val_dataloader = dict(dataset=images)
test_dataloader = dict(dataset=images)
