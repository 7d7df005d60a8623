# The encoder of most published image detectors. Their configs add a head.
_base_ = "segmentor.py"

model = dict(
    backbone=dict(
        type="TimmEncoder", model_name="res2net50d", pretrained=True, norm_eval=False
    ),
)
