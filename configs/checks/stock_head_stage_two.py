# The control for resnet18_stage_two.py: no necks, and mmseg's SegFormer head.
_base_ = "resnet18_stage_two.py"

model = dict(
    neck=None,
    decode_head=dict(
        _delete_=True,
        type="SegformerHead",
        in_channels=[64] * 4,
        in_index=[0, 1, 2, 3],
        channels=128,
        num_classes=2,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="CrossEntropyLoss", avg_non_ignore=True),
    ),
)
