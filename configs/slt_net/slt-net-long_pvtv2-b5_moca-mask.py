# Long-term SLT-Net on clips of 2 frames, as its authors test it.
_base_ = [
    "../_base_/models/slt_net.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/default_runtime.py",
]

loss = dict(type="HybridLoss")
model = dict(
    type="SLTNetLong",
    clip=dict(length=4, context=(0, 2)),  # the short-term model looks 2 frames ahead
    short_term=dict(
        type="SLTNet",
        clip=dict(length=3, target=0),
        backbone=_base_.model.backbone.copy(),
        neck=_base_.model.neck.copy(),
        decode_head=dict(type="SLTNetHead", channels=32),
    ),
    short_term_size=(352, 352),
    size=(256, 448),
    decode_head=dict(
        loss_decode=loss, side_losses=dict(coarse=loss, stride_32=loss, stride_16=loss)
    ),
)

views = dict(
    type="ResizeViews",
    scale=(448, 352),
    views=[(352 / 448, 1), (1, 256 / 352)],
    backend="pillow",
)
pack = dict(type="PackSegInputs")
train_pipeline = [dict(type="LoadFrame"), dict(type="LoadMask"), views, pack]
test_pipeline = [dict(type="LoadImageFromFile"), views, dict(type="LoadMask"), pack]
clips = dict(clip_len=4, context=(0, 2), overlap=0, pipeline=test_pipeline)
train_dataloader = dict(dataset=dict(clips, pipeline=train_pipeline))
val_dataloader = dict(dataset=clips)
test_dataloader = dict(dataset=clips)
del loss, views, pack, clips

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=1e-5, weight_decay=1e-6),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = [
    dict(
        type="CosineRestartLR",
        periods=[5, 6, 8, 10, 12, 15, 18, 26],
        restart_weights=[1] * 8,
        eta_min=1e-7,
    )
]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=100, val_interval=1)
