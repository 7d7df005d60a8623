# ZoomNeXt for video, with its authors' recipe. Give stage one with --load-from.
_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/pipelines/three_views_576.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(joint_norm=False),
    decode_head=dict(num_frames=5, resize_to_input=False),
    test_cfg=dict(resize="probabilities", stretch="batch"),
)

testing = dict(pipeline=_base_.test_pipeline, last_clip_wins=True)
train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=testing)
# The authors' scores depend on the batch, over which they stretch the maps.
test_dataloader = dict(batch_size=2, dataset=testing)
del testing

# Only the new temporal layers learn at the full rate.
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-5),
    paramwise_cfg=dict(
        custom_keys={
            "temporal": dict(lr_mult=10),
            "backbone.encoder.model.patch_embed": dict(lr_mult=0),
        }
    ),
)
train_cfg = dict(type="ResumableTrainLoop", max_epochs=10, val_interval=1)
