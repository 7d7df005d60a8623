# What short-term and long-term SLT-Net share: SINet-V2 on a PVTv2-B5.
model = dict(
    type="ClipSegmentor",
    data_preprocessor=dict(
        type="ClipDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
    ),
    backbone=dict(
        type="TimmEncoder",
        model_name="pvt_v2_b5",
        pretrained=True,
        out_indices=(1, 2, 3),
        drop_path_rate=0.3,
    ),
    neck=dict(type="ReceptiveFieldNeck", in_channels=[128, 320, 512], channels=32),
    decode_head=dict(type="SINetV2Head", channels=32),
    test_cfg=dict(mode="whole"),
)
