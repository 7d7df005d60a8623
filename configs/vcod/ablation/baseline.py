# Table 5, "Baseline". Stage one: zoomnext/b5_cod10k.py.
_base_ = "../../zoomnext/b5_moca_mask.py"
