# Table 5, "Baseline". Stage one: icod/cod10k_baseline.py.
_base_ = [
    "../../_base_/models/zoomnext.py",
    "../../_base_/datasets/moca_mask.py",
    "../../_base_/pipelines/multi_scale_576.py",
    "../../_base_/schedules/stage_two.py",
    "../../_base_/default_runtime.py",
]

model = dict(decode_head=dict(num_frames=5))

train_dataloader = dict(dataset=dict(pipeline=_base_.train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=_base_.test_pipeline))
