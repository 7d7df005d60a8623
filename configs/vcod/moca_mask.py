# Stage two on MoCA-Mask. Give stage one's checkpoint with --load-from.
_base_ = [
    "../_base_/models/yuv20k.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/pipelines/multi_scale_576.py",
    "../_base_/schedules/stage_two.py",
    "../_base_/default_runtime.py",
]

_base_.model.neck[1].theta = 0.458

train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
