# The augmentation of SINet-V2, which DGNet and others took over.
_base_ = "pillow_352.py"

train_pipeline = [
    *_base_.train_pipeline[:2],
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomBorderCrop"),
    dict(type="RandomRotate", prob=0.2, degree=15, seg_pad_val=0),
    dict(type="RandomEnhance"),
    dict(type="RandomMaskNoise"),
    *_base_.train_pipeline[2:],
]
