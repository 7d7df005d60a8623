# Stage one of SLT-Net. The authors publish no recipe for it, so this is SINet-V2's.
_base_ = "../sinet_v2/sinet-v2_res2net50_cod10k-camo.py"

model = dict(
    backbone=dict(model_name="pvt_v2_b5", out_indices=(1, 2, 3), drop_path_rate=0.3),
    neck=dict(in_channels=[128, 320, 512]),
)
train_dataloader = dict(dataset=dict(data_root="data/COD10K-v3"))
val_dataloader = dict(dataset=dict(data_root="data/COD10K-v3"))
test_dataloader = dict(dataset=dict(data_root="data/COD10K-v3"))
