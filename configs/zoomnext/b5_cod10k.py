# Stage one of the ZoomNeXt baseline.
_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/cod10k.py",
    "../_base_/schedules/stage_one.py",
    "../_base_/default_runtime.py",
]
