# Our backbone under mmseg's own FPN head, on single images.
_base_ = "../zoomnext/b2_cod10k.py"

model = dict(
    decode_head=dict(
        _delete_=True,
        type="FPNHead",
        in_channels=[64] * 4,
        in_index=[0, 1, 2, 3],
        feature_strides=[4, 8, 16, 32],
        channels=64,
        num_classes=2,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="CrossEntropyLoss", avg_non_ignore=True),
    )
)
