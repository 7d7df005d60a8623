# Stage one of the baseline in the paper's Table 5: ZoomNeXt under the paper's recipe.
_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/cod10k.py",
    "../_base_/pipelines/multi_scale_576.py",
    "../_base_/schedules/stage_one.py",
    "../_base_/default_runtime.py",
]

train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
