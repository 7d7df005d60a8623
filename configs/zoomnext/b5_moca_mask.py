# Stage two of the ZoomNeXt baseline.
_base_ = [
    "../_base_/models/zoomnext.py",
    "../_base_/datasets/moca_mask.py",
    "../_base_/schedules/stage_two.py",
    "../_base_/default_runtime.py",
]

model = dict(decode_head=dict(num_frames=5))
