# Short-term EMIP. To start from an image model's encoder, give it with --load-from.
_base_ = [
    "../_base_/models/slt_net.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/pipelines/pillow_352_augmented.py",
    "../_base_/default_runtime.py",
]

model = dict(
    type="EMIP",
    clip=dict(length=2, target=0),
    size=(352, 352),
    backbone=dict(drop_path_rate=0.1),
    neck=None,
    flow=dict(pretrained="data/gmflow_things-e9887eda.pth"),
    decode_head=dict(
        type="EMIPHead", loss_decode=dict(type="HybridLoss", outline_weight=0)
    ),
    loss_flow=dict(type="WarpingLoss"),
)

_base_.train_pipeline.pop(3)  # no crop
_base_.train_pipeline.pop(2)  # no flip
clips = dict(clip_len=2, target=0, overlap=0, pipeline=_base_.test_pipeline)
train_dataloader = dict(
    batch_size=6, dataset=dict(clips, pipeline=_base_.train_pipeline)
)
val_dataloader = dict(dataset=clips)
test_dataloader = dict(dataset=clips)
del clips

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=1e-5, weight_decay=1e-7),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = [dict(type="CosineAnnealingLR", T_max=30, eta_min=1e-6)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=99, val_interval=1)
