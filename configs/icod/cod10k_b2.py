_base_ = "cod10k.py"

model = dict(backbone=dict(encoder=dict(model_name="pvt_v2_b2")))
