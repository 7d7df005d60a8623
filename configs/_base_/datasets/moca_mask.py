_base_ = "yuv20k.py"

# Published results cut clips from the labelled frames, on CAD too.
moca_mask = dict(data_root="data/MoCA-Mask", unlabelled_context=False)
train_dataloader = dict(dataset=moca_mask)
val_dataloader = dict(dataset=moca_mask)
test_dataloader = dict(dataset=moca_mask)
test_evaluator = dict(protocol="moca")
