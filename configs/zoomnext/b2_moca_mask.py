_base_ = "b5_moca_mask.py"

model = dict(backbone=dict(encoder=dict(model_name="pvt_v2_b2")))
