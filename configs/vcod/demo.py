# The paper's model, narrow and shallow, for the 64-pixel clips of `mmvcod demo`.
_base_ = "yuv20k.py"

widths = [24] * 4
model = dict(
    backbone=dict(
        encoder=dict(
            model_name="pvt_v2_b0",
            pretrained=False,
            depths=(1, 1, 1, 1),
            embed_dims=(24, 32, 32, 32),
            num_heads=(1, 1, 1, 1),
            mlp_ratios=(2, 2, 2, 2),
        ),
        channels=24,
        num_heads=2,
    ),
    neck=[
        dict(type="MFSNeck", in_channels=widths, primitive_dim=32),
        dict(type="TAANeck", in_channels=widths, num_frames=5, start="motion"),
    ],
    decode_head=dict(in_channels=widths, channels=16, num_groups=3),
)

resize = dict(type="Resize", scale=(96, 96), keep_ratio=False)
train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(resize, type="AlignedResize"),
    dict(
        type="RandomFlip", prob=0.75, direction=["horizontal", "vertical", "diagonal"]
    ),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    resize,
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=2,
    num_workers=0,
    sampler=dict(type="InfiniteSampler"),
    dataset=dict(
        data_root="work_dirs/demo/data",
        split="trainval",
        overlap=4,
        pipeline=train_pipeline,
    ),
)
test_dataloader = dict(
    batch_size=4,
    num_workers=0,
    dataset=dict(data_root="work_dirs/demo/data", pipeline=test_pipeline),
)
val_cfg = val_dataloader = val_evaluator = None

optim_wrapper = dict(
    optimizer=dict(lr=5e-3, fused=True),
    clip_grad=dict(max_norm=1.0),
    # At the full rate, noise in TAA's kernels lets the texture drown the motion.
    paramwise_cfg=dict(custom_keys={"neck.1": dict(lr_mult=0.04)}),
)
train_cfg = dict(_delete_=True, type="ResumableTrainLoop", max_iters=700)
custom_hooks = [dict(type="FreezeNormHook", settle=0.25)]
default_hooks = dict(
    logger=dict(log_metric_by_epoch=False),
    checkpoint=dict(by_epoch=False, interval=1000, save_best=None),
)
log_processor = dict(by_epoch=False)
