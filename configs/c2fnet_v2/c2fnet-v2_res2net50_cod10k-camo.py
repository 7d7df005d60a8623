_base_ = "../c2fnet/c2fnet_res2net50_cod10k-camo.py"

model = dict(
    backbone=dict(out_indices=(0, 1, 2, 3, 4)),
    neck=None,
    decode_head=dict(
        type="C2FNetV2Head",
        channels=32,
        side_losses=dict(coarse=dict(type="StructureLoss")),
    ),
)
train_dataloader = dict(batch_size=4)
param_scheduler = [dict(type="MultiStepLR", milestones=[39], gamma=0.1)]
train_cfg = dict(max_epochs=49)
