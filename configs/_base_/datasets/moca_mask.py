# Published results cut clips from the labelled frames, on CAD too.
dataset = dict(
    type="ClipDataset", data_root="data/MoCA-Mask", clip_len=5, unlabelled_context=False
)
train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(dataset, split="train", overlap=1),
)
val_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(dataset, split="val"),
)
test_dataloader = dict(val_dataloader, dataset=dict(dataset, split="test"))
del dataset
val_evaluator = dict(type="CamouflageMetric", protocol="video")
test_evaluator = dict(type="CamouflageMetric", protocol="moca")
