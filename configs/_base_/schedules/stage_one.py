optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=1e-4, betas=(0.9, 0.999), weight_decay=1e-6),
)
# With no end given, the cosine spans the run, however long that is.
param_scheduler = [dict(type="CosineAnnealingLR", by_epoch=False)]
train_cfg = dict(type="ResumableTrainLoop", max_epochs=150, val_interval=5)
