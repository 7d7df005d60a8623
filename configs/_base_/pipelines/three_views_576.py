# ZoomNet's and ZoomNeXt's views at 576, 384 and 192, each made from the source.
train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomRotate", prob=0.5, degree=90),
    dict(
        type="PhotoMetricDistortion",
        brightness_delta=25,
        contrast_range=(0.9, 1.1),
        saturation_range=(0.9, 1.1),
        hue_delta=5,
    ),
    dict(type="ResizeViews", scale=(576, 576)),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="ResizeViews", scale=(576, 576)),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
