# CAD is a test set only. Published results cut clips from its labelled frames.
test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="ClipDataset",
        data_root="data/CAD",
        clip_len=5,
        unlabelled_context=False,
        split="test",
    ),
)
test_evaluator = dict(type="CamouflageMetric", protocol="video")
