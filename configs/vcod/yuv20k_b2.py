_base_ = "yuv20k.py"

model = dict(backbone=dict(encoder=dict(model_name="pvt_v2_b2")))
