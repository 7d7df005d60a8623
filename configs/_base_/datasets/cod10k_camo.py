# The usual 3,040 COD10K and 1,000 CAMO training images, and COD10K's test set,
# as most authors pack them.
dataset = dict(type="ClipDataset", data_root="data/TrainDataset", clip_len=1)
train_dataloader = dict(
    batch_size=4,
    num_workers=4,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(dataset, split="train"),
)
val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(dataset, split="val"),
)
test_dataloader = dict(
    val_dataloader,
    dataset=dict(dataset, data_root="data/TestDataset/COD10K", split="test"),
)
del dataset
val_evaluator = dict(type="CamouflageMetric", protocol="image")
test_evaluator = dict(type="CamouflageMetric", protocol="image")
