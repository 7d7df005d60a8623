# For fitting a few clips and scoring those same frames, so with no augmentation.
_base_ = "resnet18_stage_two.py"

train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(288, 288), keep_ratio=False),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=1, dataset=dict(split="all", overlap=0, pipeline=train_pipeline)
)
test_dataloader = dict(dataset=dict(split="all"))

# Under cross-entropy alone, a small animal is a small part of the loss.
model = dict(
    decode_head=dict(
        loss_decode=[
            dict(type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True),
            dict(type="SoftIoULoss"),
        ]
    )
)
# Batch norm is frozen, so a high or sudden rate kills the decoder's channels.
optim_wrapper = dict(optimizer=dict(lr=3e-4), clip_grad=dict(max_norm=1.0))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, by_epoch=False, end=50),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
