# ZoomNet under the changes of sinet_fit.py, which gives their reasons.
_base_ = "../zoomnet/zoomnet_resnet50_cod10k-camo.py"

model = dict(
    backbone=dict(
        encoder=dict(model_name="resnet50.a1_in1k", norm_eval=True), joint_norm=True
    ),
    decode_head=dict(loss_decode=[dict(type="StructureLoss")]),
)

del _base_.train_pipeline[2:4]  # no flip and no rotation
_base_.train_pipeline[2].scale = _base_.test_pipeline[1].scale = (192, 192)
train_dataloader = dict(
    batch_size=2,
    num_workers=0,
    dataset=dict(split="all", pipeline=_base_.train_pipeline),
)
test_dataloader = dict(dataset=dict(split="all", pipeline=_base_.test_pipeline))
val_cfg = val_dataloader = val_evaluator = None

optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=2e-3, fused=True),
    paramwise_cfg=dict(custom_keys=dict(encoder=dict(lr_mult=0.05))),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=10),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
train_cfg = dict(max_epochs=15)
custom_hooks = [dict(type="FreezeNormHook", settle=0.4)]
default_hooks = dict(
    logger=dict(interval=11), checkpoint=dict(interval=15, save_best=None)
)
