# To train, give SINet-V2's weights with --load-from.
_base_ = "../sinet_v2/sinet-v2_res2net50_cod10k-camo.py"

resnet = dict(type="TimmEncoder", pretrained=True, norm_eval=False)
model = dict(
    _delete_=True,
    type="URCOD",
    data_preprocessor=_base_.model.data_preprocessor,
    backbone=dict(
        type="URCODBackbone",
        guide=dict(
            _base_.model, backbone=dict(_base_.model.backbone, pretrained=False)
        ),
        edge_encoder=dict(resnet, model_name="resnet34.tv_in1k"),
        encoder=dict(resnet, model_name="resnet50.tv_in1k"),
        input_size=352,
    ),
    decode_head=dict(type="URCODHead", loss_decode=dict(type="StructureLoss")),
    test_cfg=dict(mode="whole"),
)
del resnet

train_pipeline = [
    dict(type="LoadFrame"),
    dict(type="LoadMask"),
    dict(type="AlignedResize", scale=(352, 352), keep_ratio=False, backend="pillow"),
    dict(type="EdgeTarget", edge_width=1),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(batch_size=10, dataset=dict(pipeline=train_pipeline))

optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=5e-5, betas=(0.5, 0.999), weight_decay=1e-4),
)
# The rate falls by a tenth after each epoch from the 80th on.
param_scheduler = [dict(type="ExponentialLR", gamma=0.9, begin=79)]
train_cfg = dict(max_epochs=100)
