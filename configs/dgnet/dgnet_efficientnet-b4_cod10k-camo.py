_base_ = [
    "../_base_/models/res2net50.py",
    "../_base_/datasets/cod10k_camo.py",
    "../_base_/pipelines/pillow_352_augmented.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(
        _delete_=True,
        type="DGNetBackbone",
        encoder=dict(
            type="TimmEncoder",
            model_name="tf_efficientnet_b4.aa_in1k",
            out_indices=(2, 3, 4),
            norm_eval=False,
            bn_momentum=0.01,
            drop_path_rate=0.2,
        ),
        padded_for=380,
    ),
    decode_head=dict(
        type="DGNetHead",
        in_channels=[56, 160, 448, 32],
        channels=64,
        groups=(4, 8, 16),
        input_align_corners=True,
        loss_decode=dict(type="StructureLoss"),
        side_losses=dict(gradient=dict(type="GradientLoss", target="gt_edge_map")),
    ),
)

# The target is made after the rotation, and before the changes of colour.
train_pipeline = [
    *_base_.train_pipeline[:5],
    dict(type="GradientTarget"),
    *_base_.train_pipeline[5:],
]
train_dataloader = dict(batch_size=12, dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4),
    clip_grad=dict(type="value", clip_value=0.5),
)
# The rate falls for 20 epochs, rises for 20, and so on.
# The authors start one epoch into this curve.
param_scheduler = [dict(type="CosineAnnealingLR", T_max=20, eta_min=1e-5)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=99, val_interval=1)
