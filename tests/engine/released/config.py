# Release 0.1.0 trained iter_2.pth from this config, in a run of four steps on the
# clips_root fixture. golden_values/released.json holds the logits that it gave.
_base_ = "mmvcod::vcod/demo.py"

widths = [4] * 4
model = dict(
    backbone=dict(encoder=dict(embed_dims=widths), channels=4),
    neck=[
        dict(type="MFSNeck", in_channels=widths, primitive_dim=4),
        dict(type="TAANeck", in_channels=widths, start="motion", theta=0.458),
    ],
    decode_head=dict(in_channels=widths, channels=4),
)
train_cfg = dict(max_iters=4)
default_hooks = dict(checkpoint=dict(interval=2))
