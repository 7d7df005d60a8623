# Long-term EMIP. Give the short-term model's weights with --load-from.
_base_ = "emip_pvtv2-b5_moca-mask.py"

# A clip's first 5 frames fill the memory, and its other 10 are predicted.
model = dict(
    _delete_=True,
    type="EMIPLong",
    clip=dict(length=15, context=(5, 0)),
    data_preprocessor=_base_.model.pop("data_preprocessor"),
    backbone=dict(type="FrozenModel", model=_base_.model.copy()),
    decode_head=_base_.model.decode_head.copy(),
    test_cfg=dict(mode="whole"),
)

clips = dict(clip_len=15, target=None, context=(5, 0))
train_dataloader = dict(batch_size=1, dataset=clips)
val_dataloader = dict(dataset=clips)
test_dataloader = dict(dataset=clips)
del clips
