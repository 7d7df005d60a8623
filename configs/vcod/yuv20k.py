# Stage two on YUV20K. Give stage one's checkpoint with --load-from.
_base_ = [
    "../_base_/models/yuv20k.py",
    "../_base_/datasets/yuv20k.py",
    "../_base_/schedules/stage_two.py",
    "../_base_/default_runtime.py",
]
