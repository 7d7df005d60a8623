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
optim_wrapper = dict(optimizer=dict(lr=1e-3), clip_grad=dict(max_norm=1.0))
