# ZoomNeXt for images. Video configs add necks and the head's num_frames.
model = dict(
    type="ClipSegmentor",
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    backbone=dict(
        type="MultiScaleBackbone",
        encoder=dict(
            type="TimmEncoder", model_name="pvt_v2_b5", pretrained=True, with_cp=False
        ),
        channels=64,
        scales=(0.5, 1.0, 1.5),
    ),
    decode_head=dict(
        type="ZoomNeXtHead",
        in_channels=[64] * 4,
        channels=64,
        num_frames=1,
        loss_decode=[
            dict(type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True),
            dict(type="UncertaintyLoss"),
        ],
    ),
    test_cfg=dict(mode="whole"),
)
