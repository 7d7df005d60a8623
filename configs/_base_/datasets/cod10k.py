dataset = dict(type="ClipDataset", data_root="data/COD10K-v3", clip_len=1, overlap=0)
train_dataloader = dict(
    batch_size=4,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(dataset, split="train"),
)
val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(dataset, split="val"),
)
test_dataloader = dict(val_dataloader, dataset=dict(dataset, split="test"))
del dataset
val_evaluator = dict(type="CamouflageMetric", protocol="image")
test_evaluator = dict(type="CamouflageMetric", protocol="image")
