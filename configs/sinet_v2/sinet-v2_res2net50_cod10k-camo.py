_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352_augmented.py",
    "../_base_/default_runtime.py",
]

loss = dict(type="StructureLoss")
model = dict(
    backbone=dict(out_indices=(2, 3, 4)),
    neck=dict(type="ReceptiveFieldNeck", in_channels=[512, 1024, 2048], channels=32),
    decode_head=dict(
        type="SINetV2Head",
        channels=32,
        loss_decode=loss,
        side_losses=dict(coarse=loss, stride_32=loss, stride_16=loss),
    ),
)
del loss

train_dataloader = dict(batch_size=36, dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = [dict(type="MultiStepLR", milestones=[49], gamma=0.1)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=99, val_interval=1)
