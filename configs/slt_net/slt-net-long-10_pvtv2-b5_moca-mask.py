# Long-term SLT-Net on clips of 10 frames, as its authors train it.
# Give the short-term model's weights with --load-from.
_base_ = "slt-net-long_pvtv2-b5_moca-mask.py"

model = dict(clip=dict(length=12))
train_dataloader = dict(dataset=dict(clip_len=12))
val_dataloader = dict(dataset=dict(clip_len=12))
test_dataloader = dict(dataset=dict(clip_len=12))
