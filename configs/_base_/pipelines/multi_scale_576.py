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
    dict(type="LoadImageFromFile"),  # mmseg's tools need this name; it runs LoadFrame
    dict(type="Resize", scale=(576, 576), keep_ratio=False),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
