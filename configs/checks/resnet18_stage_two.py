# The paper's model on ResNet-18 at half size: small enough to learn on a CPU.
_base_ = "../vcod/yuv20k.py"

model = dict(backbone=dict(encoder=dict(model_name="resnet18.a1_in1k")))
_base_.train_pipeline[2].scale = (288, 288)
_base_.test_pipeline[1].scale = (288, 288)
train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
