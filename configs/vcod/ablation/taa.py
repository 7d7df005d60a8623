# Table 5, "+ TAA". Stage one: zoomnext/b5_cod10k.py.
_base_ = "baseline.py"

model = dict(neck=[dict(type="TAANeck", in_channels=[64] * 4, theta=0.458)])
