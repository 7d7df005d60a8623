# resnet18_stage_one.py at 192 pixels, for comparisons that take minutes on a CPU.
_base_ = "resnet18_stage_one.py"

_base_.train_pipeline[2].scale = (192, 192)
_base_.test_pipeline[1].scale = (192, 192)
train_dataloader = dict(num_workers=0, dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(num_workers=0, dataset=dict(pipeline=_base_.test_pipeline))
