# Table 5, "+ TAA w/ vanilla 3D". Stage one: icod/cod10k_baseline.py.
_base_ = "taa.py"

_base_.model.neck[0].theta = 0.0
