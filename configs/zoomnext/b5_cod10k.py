# ZoomNeXt for images, with its authors' recipe. It is stage one of the video model.
_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/cod10k.py",
    "../_base_/pipelines/three_views_576.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(joint_norm=False),
    decode_head=dict(resize_to_input=False),
    test_cfg=dict(resize="probabilities", stretch="batch"),
)

train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
# The authors' scores depend on the batch, over which they stretch the maps.
test_dataloader = dict(batch_size=4, dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4),
    paramwise_cfg=dict(
        custom_keys={
            "backbone.encoder": dict(lr_mult=0.1),
            "backbone.encoder.model.patch_embed": dict(lr_mult=0),
        }
    ),
)
param_scheduler = [dict(type="MultiStepLR", milestones=[100], gamma=0.1)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=150, val_interval=5)
