# 576 is the 1.5x view of 384; the backbone derives the two smaller views.
# Resizing comes first, so that augmentation never works on 1080p frames.
train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(576, 576), keep_ratio=False),
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomRotate", prob=0.5, degree=30),
    dict(
        type="PhotoMetricDistortion",
        brightness_delta=25,
        contrast_range=(0.9, 1.1),
        saturation_range=(0.9, 1.1),
        hue_delta=5,
    ),
    dict(type="PackSegInputs"),
]
# The mask loads after the resize, and so keeps its own resolution.
test_pipeline = [
    dict(type="LoadFrame"),
    dict(type="Resize", scale=(576, 576), keep_ratio=False),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]

train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="ClipDataset",
        data_root="data/YUV20K",
        split="train",
        clip_len=5,
        overlap=1,
        pipeline=train_pipeline,
    ),
)
val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="ClipDataset",
        data_root="data/YUV20K",
        split="val",
        clip_len=5,
        pipeline=test_pipeline,
    ),
)
test_dataloader = dict(
    val_dataloader, dataset=dict(val_dataloader["dataset"], split="test")
)
val_evaluator = dict(type="CamouflageMetric", protocol="video")
test_evaluator = dict(type="CamouflageMetric", protocol="video")
val_cfg = dict(type="ClipValLoop")
test_cfg = dict(type="FastTestLoop", precision="auto")
