# What `mmvcod train WEIGHTS` adds to a checkpoint's own model and pipelines.
_base_ = "default_runtime.py"

# Steps, the learning rate, and frames in a batch, which holds at least one clip.
# A checkpoint whose config has these keys brings its own values.
fine_tune = dict(max_iters=200, lr=1e-4, frames=4)

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", weight_decay=1e-6),
    clip_grad=dict(max_norm=1.0),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=10),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
train_cfg = dict(type="ResumableTrainLoop")
train_dataloader = dict(
    num_workers=1, sampler=dict(type="InfiniteSampler", shuffle=True)
)
test_dataloader = dict(
    batch_size=1, sampler=dict(type="DefaultSampler", shuffle=False, round_up=False)
)
test_evaluator = dict(type="CamouflageMetric", protocol="video")
val_cfg = None

custom_hooks = [dict(type="FreezeNormHook"), dict(type="ProgressBarHook")]
default_hooks = dict(checkpoint=dict(max_keep_ckpts=1, save_best=None))
log_level = "ERROR"
work_dir = "work_dirs/fine_tune"
