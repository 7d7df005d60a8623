_base_ = ["../_base_/datasets/cod10k_camo.py", "../_base_/default_runtime.py"]

loss = dict(type="StructureLoss", outline_weight=0)  # cross-entropy plus plain IoU
model = dict(
    type="ClipSegmentor",
    # The published weights saw BGR pixels, under what looks like RGB's statistics.
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[124.55, 118.90, 102.94],
        std=[56.77, 55.97, 57.50],
    ),
    backbone=dict(
        type="TimmEncoder", model_name="pvt_v2_b4", pretrained=True, drop_path_rate=0.1
    ),
    decode_head=dict(
        type="CamoFormerHead",
        in_channels=[64, 128, 320, 512],
        resize_to_input=False,
        loss_decode=loss,
        side_losses=dict(coarse=loss, first=loss, second=loss, third=loss),
    ),
    test_cfg=dict(mode="whole"),
)
del loss

train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    # Together, these two cut up to an eighth from each side.
    dict(
        type="RandomResize",
        scale=(384, 384),
        ratio_range=(1.0, 8 / 7),
        resize_type="AlignedResize",
        keep_ratio=False,
    ),
    dict(type="RandomCrop", crop_size=(384, 384)),
    dict(type="RandomFlip", prob=0.5),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    # One view, resized in floating point as the authors' is.
    dict(type="ResizeViews", scale=(384, 384), views=[1], rounded=False),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(batch_size=6, dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=5e-3, momentum=0.9, weight_decay=2e-4),
)
param_scheduler = [dict(type="CosineAnnealingLR", by_epoch=False)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=60, val_interval=1)
