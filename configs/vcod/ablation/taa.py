# Table 5, "+ TAA". Stage one: icod/cod10k_baseline.py.
_base_ = "baseline.py"

model = dict(neck=[dict(type="TAANeck", in_channels=[64] * 4, theta=0.458)])
