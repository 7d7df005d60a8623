_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352.py",
    "../_base_/default_runtime.py",
]

encoder = dict(type="TimmEncoder", model_name="resnet50.tv_in1k", norm_eval=False)
loss = dict(type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True)
model = dict(
    backbone=dict(encoder, out_indices=(0, 1, 2, 3, 4)),
    decode_head=dict(
        type="SINetHead",
        encoder=encoder,
        align_corners=True,
        loss_decode=loss,
        side_losses=dict(search=loss),
    ),
)
del encoder, loss

train_dataloader = dict(batch_size=36, dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="Adam", lr=1e-4))
# The authors' code divides the rate by ten at every epoch from the 30th.
param_scheduler = [dict(type="MultiStepLR", milestones=[*range(29, 39)], gamma=0.1)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=39, val_interval=1)
