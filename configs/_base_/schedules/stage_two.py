_base_ = "stage_one.py"

train_cfg = dict(max_epochs=10, val_interval=1)
custom_hooks = [dict(type="FreezeNormHook")]
