# A check that SINet learns: it fits a few images, and is scored on those same images.
# To take minutes on one core, it departs from the published recipe as marked below.
_base_ = "../sinet/sinet_resnet50_cod10k-camo.py"

# Two images say little about batch norm, so the encoders keep ImageNet's statistics.
encoder = dict(model_name="resnet50.a1_in1k", norm_eval=True)
# Under cross-entropy alone, a small animal is a small part of the loss.
loss = dict(_delete_=True, type="StructureLoss")
model = dict(
    backbone=encoder,
    decode_head=dict(encoder=encoder, loss_decode=loss, side_losses=dict(search=loss)),
)
del encoder, loss

_base_.train_pipeline[2].scale = _base_.test_pipeline[1].scale = (192, 192)
train_dataloader = dict(
    batch_size=2,
    num_workers=0,
    dataset=dict(split="all", pipeline=_base_.train_pipeline),
)
test_dataloader = dict(dataset=dict(split="all", pipeline=_base_.test_pipeline))
val_cfg = val_dataloader = val_evaluator = None

slower = dict(lr_mult=0.05)
optim_wrapper = dict(
    optimizer=dict(lr=2e-3, fused=True),
    paramwise_cfg=dict(
        custom_keys=dict(backbone=slower, encoder=slower, attention=slower)
    ),
)
del slower
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=10),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
train_cfg = dict(max_epochs=30)
custom_hooks = [dict(type="FreezeNormHook", settle=0.4)]
default_hooks = dict(
    logger=dict(interval=11), checkpoint=dict(interval=30, save_best=None)
)
