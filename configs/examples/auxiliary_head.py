# The paper's model, with one of mmseg's heads as a second loss at stride 16.
_base_ = "../vcod/yuv20k_b2.py"

model = dict(
    auxiliary_head=dict(
        type="FCNHead",
        in_channels=64,
        in_index=2,
        channels=64,
        num_convs=1,
        concat_input=False,
        num_classes=2,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(type="CrossEntropyLoss", avg_non_ignore=True, loss_weight=0.4),
    )
)
