_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352.py",
    "../_base_/default_runtime.py",
]

loss = dict(type="StructureLoss")
model = dict(
    backbone=dict(out_indices=(1, 2, 3, 4)),
    decode_head=dict(
        type="BGNetHead",
        loss_decode=loss,
        side_losses=dict(
            stride_8=loss,
            stride_16=loss,
            edge=dict(type="EdgeDiceLoss", loss_weight=3.0, target="gt_edge_map"),
        ),
    ),
)
del loss

train_pipeline = [
    *_base_.train_pipeline[:2],
    dict(type="RandomFlip", prob=0.5),
    dict(type="EdgeTarget", edge_width=5),
    dict(_base_.train_pipeline[2], scale=(416, 416)),
    *_base_.train_pipeline[3:],
]
test_pipeline = [
    _base_.test_pipeline[0],
    dict(_base_.test_pipeline[1], scale=(416, 416)),
    *_base_.test_pipeline[2:],
]
train_dataloader = dict(batch_size=16, dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4),
    clip_grad=dict(type="value", clip_value=0.5),
)
# The rate would reach 0 in the epoch after the last.
param_scheduler = [dict(type="PolyLR", power=0.9, end=26)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=25, val_interval=1)
