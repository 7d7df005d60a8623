# What short-term and long-term SLT-Net share: SINet-V2 on a PVTv2-B5.
_base_ = "segmentor.py"

model = dict(
    backbone=dict(
        type="TimmEncoder",
        model_name="pvt_v2_b5",
        pretrained=True,
        out_indices=(1, 2, 3),
        drop_path_rate=0.3,
    ),
    neck=dict(type="ReceptiveFieldNeck", in_channels=[128, 320, 512], channels=32),
    decode_head=dict(type="SINetV2Head", channels=32),
)
