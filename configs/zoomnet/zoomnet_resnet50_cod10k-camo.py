_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/three_views_576.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(
        _delete_=True,
        type="ZoomNetBackbone",
        encoder=dict(
            type="TimmEncoder",
            model_name="resnet50.ram_in1k",
            pretrained=True,
            out_indices=(0, 1, 2, 3, 4),
            norm_eval=False,
        ),
        joint_norm=False,
    ),
    decode_head=dict(type="ZoomNetHead", in_channels=[64] * 5, resize_to_input=False),
    test_cfg=dict(resize="probabilities"),
)

_base_.train_pipeline[3].degree = 10
_base_.train_pipeline.pop(4)  # no change of colour
_base_.test_pipeline[1].rounded = False  # the authors resize after normalising
train_dataloader = dict(batch_size=8, dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.05, momentum=0.9, weight_decay=5e-4),
    paramwise_cfg=dict(
        custom_keys={
            "backbone.encoder": dict(lr_mult=0),  # the stem is not updated
            "backbone.encoder.model.layer": dict(lr_mult=0.1),
        }
    ),
)
ramp = dict(type="LinearLR", convert_to_iter_based=True)
param_scheduler = [
    dict(ramp, start_factor=1e-4, begin=0, end=20),
    dict(ramp, start_factor=1, end_factor=0, begin=20, end=40),
]
del ramp
train_cfg = dict(type="ResumableTrainLoop", max_epochs=40, val_interval=1)
