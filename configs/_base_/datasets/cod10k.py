_base_ = "yuv20k.py"

cod10k = dict(data_root="data/COD10K-v3", clip_len=1, overlap=0)
train_dataloader = dict(batch_size=4, dataset=cod10k)
val_dataloader = dict(dataset=cod10k)
test_dataloader = dict(dataset=cod10k)
val_evaluator = dict(protocol="image")
test_evaluator = dict(protocol="image")
