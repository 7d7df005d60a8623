# mmpretrain's ConvNeXt-T as the encoder of the paper's image model.
_base_ = "../icod/cod10k.py"

model = dict(
    backbone=dict(
        encoder=dict(
            _delete_=True,
            type="mmpretrain.ConvNeXt",
            arch="tiny",
            out_indices=[0, 1, 2, 3],
            gap_before_final_norm=False,
            init_cfg=dict(
                type="Pretrained",
                prefix="backbone.",
                checkpoint="https://download.openmmlab.com/mmclassification/v0/convnext/downstream/convnext-tiny_3rdparty_32xb128-noema_in1k_20220301-795e9634.pth",
            ),
        ),
        in_channels=[96, 192, 384, 768],
    )
)
