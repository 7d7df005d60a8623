_base_ = "zoomnext.py"

model = dict(
    neck=[
        dict(type="MFSNeck", in_channels=[64] * 4),
        dict(type="TAANeck", in_channels=[64] * 4, num_frames=5, theta=0.158),
    ],
    decode_head=dict(num_frames=5),
)
