# Table 5, "Ours". Stage one: icod/cod10k.py.
_base_ = "../moca_mask.py"
