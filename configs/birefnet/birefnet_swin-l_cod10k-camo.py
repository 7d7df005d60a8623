# The authors train in bf16, which --amp gives.
_base_ = ["../_base_/datasets/cod10k_camo.py", "../_base_/default_runtime.py"]

model = dict(
    type="ClipSegmentor",
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    backbone=dict(
        type="BiRefNetBackbone",
        encoder=dict(
            type="TimmEncoder",
            model_name="swin_large_patch4_window12_384.ms_in22k_ft_in1k",
            pretrained=True,
            always_partition=True,
            strict_img_size=False,
            drop_path_rate=0.2,
        ),
    ),
    decode_head=dict(
        type="BiRefNetHead",
        in_channels=[384, 768, 1536, 3072],
        loss_decode=dict(type="BiRefNetLoss"),
    ),
    test_cfg=dict(mode="whole", resize="probabilities"),
)

train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(1024, 1024), keep_ratio=False),
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomRotate", prob=0.2, degree=15, seg_pad_val=0),
    dict(type="RandomEnhance"),
    dict(type="RandomSaltAndPepper"),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale=(1024, 1024), keep_ratio=False),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
# Batch norm after global pooling cannot train on a last batch of one image.
train_dataloader = dict(
    batch_size=8, drop_last=True, dataset=dict(pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="AdamW", lr=1.414e-5, weight_decay=1e-2)
)
param_scheduler = []
train_cfg = dict(type="ResumableTrainLoop", max_epochs=150, val_interval=5)
