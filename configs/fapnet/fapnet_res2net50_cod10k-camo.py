_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352_augmented.py",
    "../_base_/default_runtime.py",
]

loss = dict(type="StructureLoss")
model = dict(
    backbone=dict(out_indices=(0, 1, 2, 3, 4)),
    decode_head=dict(
        type="FAPNetHead",
        input_align_corners=True,
        loss_decode=loss,
        side_losses=dict(
            stride_4=loss,
            stride_8=loss,
            stride_16=loss,
            edge=dict(
                type="CrossEntropyLoss",
                use_sigmoid=True,
                avg_non_ignore=True,
                target="gt_edge_map",
            ),
        ),
    ),
)
del loss

# The target is made after the rotation, and before the noise on the mask.
train_pipeline = [
    *_base_.train_pipeline[:5],
    dict(type="EdgeTarget", edge_width=1),
    *_base_.train_pipeline[5:],
]
train_dataloader = dict(batch_size=32, dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="Adam", lr=1e-4))
# The authors' code divides the rate by ten at every epoch from the 30th. It goes on
# for 199 epochs, but the rate is down to 1e-14 in the 39th.
param_scheduler = [dict(type="MultiStepLR", milestones=[*range(29, 39)], gamma=0.1)]
train_cfg = dict(type="MultiScaleTrainLoop", max_epochs=39, val_interval=1)
