# Table 5, "+ MFS". Stage one: icod/cod10k.py.
_base_ = "baseline.py"

model = dict(neck=[dict(type="MFSNeck", in_channels=[64] * 4)])
