# Pillow's antialiased resize, which most published image detectors use.
# For another size, set the scale of each pipeline's resize step.
train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(352, 352), keep_ratio=False, backend="pillow"),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale=(352, 352), keep_ratio=False, backend="pillow"),
    dict(type="LoadMask"),
    dict(type="PackSegInputs"),
]
