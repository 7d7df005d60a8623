# NC4K is a test set only.
test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="ClipDataset", data_root="data/TestDataset/NC4K", clip_len=1, split="test"
    ),
)
test_evaluator = dict(type="CamouflageMetric", protocol="image")
