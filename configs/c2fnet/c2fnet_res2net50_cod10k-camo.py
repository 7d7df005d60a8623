_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(out_indices=(2, 3, 4)),
    neck=dict(type="ReceptiveFieldNeck", in_channels=[512, 1024, 2048], channels=64),
    decode_head=dict(
        type="C2FNetHead", channels=64, loss_decode=dict(type="StructureLoss")
    ),
)

# The head cannot train on a last batch of one image.
train_dataloader = dict(
    batch_size=32, drop_last=True, dataset=dict(pipeline=_base_.train_pipeline)
)
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdaXW", lr=1e-4, weight_decay=0.05),
    clip_grad=dict(type="value", clip_value=0.5),
)
# The rate would reach 0 in the epoch after the last.
param_scheduler = [dict(type="PolyLR", power=0.9, end=41)]
train_cfg = dict(type="MultiScaleTrainLoop", max_epochs=40, val_interval=1)
