# Stage two on MoCA-Mask. Give stage one's checkpoint with --load-from.
_base_ = [
    "../_base_/models/yuv20k.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/schedules/stage_two.py",
    "../_base_/default_runtime.py",
]

_base_.model.neck[1].theta = 0.458
