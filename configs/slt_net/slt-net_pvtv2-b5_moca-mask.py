# Short-term SLT-Net. Give the image model's weights with --load-from.
_base_ = [
    "../_base_/models/slt_net.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/pipelines/pillow_352_augmented.py",
    "../_base_/default_runtime.py",
]

model = dict(
    type="SLTNet",
    clip=dict(length=3, target=0),
    decode_head=dict(
        type="SLTNetHead",
        loss_decode=dict(type="StructureLoss"),
        side_losses={
            f"{output}_{pair}": dict(type="StructureLoss")
            for output in ("coarse", "stride_32", "stride_16", "stride_8")
            for pair in ("next", "after_next")
        },
    ),
)

_base_.train_pipeline.pop(3)  # no crop
clips = dict(clip_len=3, target=0, overlap=0, pipeline=_base_.test_pipeline)
train_dataloader = dict(
    batch_size=8, dataset=dict(clips, pipeline=_base_.train_pipeline)
)
val_dataloader = dict(dataset=clips)
test_dataloader = dict(dataset=clips)
del clips

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-6),
    clip_grad=dict(type="value", clip_value=0.5),
)
param_scheduler = [dict(type="MultiStepLR", milestones=[49, 99, 149], gamma=0.1)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=199, val_interval=1)
