_base_ = "dgnet_efficientnet-b4_cod10k-camo.py"

model = dict(
    backbone=dict(
        encoder=dict(model_name="tf_efficientnet_b1.aa_in1k"), padded_for=240
    ),
    decode_head=dict(in_channels=[40, 112, 320, 32], channels=32, groups=(8, 16, 32)),
)
