# For fitting a few clips and scoring those same frames, so with no augmentation.
# At half size, a small animal would cover only a few cells of the finest level.
_base_ = "resnet18_stage_two.py"

train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(576, 576), keep_ratio=False),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=1, dataset=dict(split="all", overlap=0, pipeline=train_pipeline)
)
test_dataloader = dict(dataset=dict(split="all"))
_base_.test_dataloader.dataset.pipeline[1].scale = (576, 576)
optim_wrapper = dict(optimizer=dict(lr=5e-4), clip_grad=dict(max_norm=1.0))
