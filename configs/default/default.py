# The default detector. docs/detector.md describes it and its training data.
_base_ = "../_base_/default_runtime.py"

model = dict(
    type="CueSegmentor",
    clip=dict(length=32),
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    backbone=dict(
        type="FrozenEncoder",
        model_name="vit_small_patch14_reg4_dinov2.lvd142m",
        out_indices=(8, 11),
    ),
    decode_head=dict(type="AppearanceHead", channels=768),
    descriptor_channels=384,
    motion=dict(type="ResidualMotion"),
    fusion=dict(type="CueFusion"),
    test_cfg=dict(mode="whole"),
)

loading = [dict(type="LoadFrame"), dict(type="LoadMask")]
augmentation = [
    dict(type="RandomView", size=308),
    dict(type="RandomFlip", prob=0.5),
    dict(type="PhotoMetricDistortion"),
    dict(type="RandomGrayscale", prob=0.15, keep_channels=True),  # infrared at night
    dict(type="PackSegInputs"),
]
train_pipeline = [*loading, *augmentation]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="ResizeToPatches", patches=920),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]

# DAVIS's other objects are people and vehicles. Their scenes teach the background.
animals = dict(
    type="IgnoreOtherObjects", sequences=["blackswan", "camel", "cows", "dog"]
)
images = dict(type="ClipDataset", split="all", clip_len=1)
cod10k = dict(images, data_root="data/COD10K-v3", pipeline=train_pipeline)
davis = dict(
    images, data_root="data/DAVIS", pipeline=[*loading, animals, *augmentation]
)
train_dataloader = dict(
    batch_size=4,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(
        type="ConcatDataset",
        datasets=[dict(type="RepeatDataset", times=10, dataset=cod10k), davis],
    ),
)
test_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="ClipDataset",
        data_root="data/MoCA-Mask",
        split="test",
        clip_len=32,
        unlabelled_context=False,
        pipeline=test_pipeline,
    ),
)
test_evaluator = dict(type="CamouflageMetric", protocol="video")
val_cfg = None

# So few animals need a strong decay, or the head learns their colours.
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=3e-3, weight_decay=1e-2),
    paramwise_cfg=dict(custom_keys={"conv_seg.weight": dict(decay_mult=500)}),
)
param_scheduler = [dict(type="CosineAnnealingLR", by_epoch=False)]
train_cfg = dict(type="ResumableTrainLoop", max_iters=200)
default_hooks = dict(
    logger=dict(interval=20, log_metric_by_epoch=False),
    checkpoint=dict(by_epoch=False, interval=200, save_best=None),
)
log_processor = dict(by_epoch=False)
fine_tune = dict(max_iters=60, lr=2e-3, frames=4)
