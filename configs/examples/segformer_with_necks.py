# Our necks between mmseg's own MiT-B0 and SegFormer head.
_base_ = "../vcod/yuv20k.py"

widths = [32, 64, 160, 256]
model = dict(
    backbone=dict(
        _delete_=True,
        type="MixVisionTransformer",
        embed_dims=32,
        num_layers=[2, 2, 2, 2],
        num_heads=[1, 2, 5, 8],
        init_cfg=dict(
            type="Pretrained",
            checkpoint="https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/segformer/mit_b0_20220624-7e0fe6dd.pth",
        ),
    ),
    neck=[
        dict(type="MFSNeck", in_channels=widths),
        dict(type="TAANeck", in_channels=widths, num_frames=5),
    ],
    decode_head=dict(
        _delete_=True,
        type="SegformerHead",
        in_channels=widths,
        in_index=[0, 1, 2, 3],
        channels=256,
        num_classes=2,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="CrossEntropyLoss", avg_non_ignore=True),
    ),
)
