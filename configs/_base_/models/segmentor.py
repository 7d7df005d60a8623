# A segmentor for RGB frames with ImageNet's statistics. Add a backbone and a head.
model = dict(
    type="ClipSegmentor",
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    test_cfg=dict(mode="whole"),
)
