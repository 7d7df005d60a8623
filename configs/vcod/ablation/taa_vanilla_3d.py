# Table 5, "+ TAA w/ vanilla 3D". Stage one: zoomnext/b5_cod10k.py.
_base_ = "taa.py"

_base_.model.neck[0].theta = 0.0
