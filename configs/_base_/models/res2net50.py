# The encoder of most published image detectors. Their configs add a head.
model = dict(
    type="ClipSegmentor",
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    backbone=dict(
        type="TimmEncoder", model_name="res2net50d", pretrained=True, norm_eval=False
    ),
    test_cfg=dict(mode="whole"),
)
