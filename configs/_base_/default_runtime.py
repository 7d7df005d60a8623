custom_imports = dict(imports=["mmvcod.engine"])
default_scope = "mmseg"
runner_type = "ClipRunner"

val_cfg = dict(type="ClipValLoop")
test_cfg = dict(type="FastTestLoop", precision="fp32")
env_cfg = dict(
    cudnn_benchmark=True,
    mp_cfg=dict(opencv_num_threads=0),
    dist_cfg=dict(backend="nccl"),
)
default_hooks = dict(
    logger=dict(type="SafeLoggerHook", interval=50),
    checkpoint=dict(
        type="SafeCheckpointHook",
        interval=1,
        max_keep_ckpts=2,
        save_best="cod/sm_select",  # S-measure on the validation split
        rule="greater",
    ),
)
visualizer = dict(
    type="SegLocalVisualizer",
    name="visualizer",
    vis_backends=[dict(type="LocalVisBackend")],
)
log_processor = dict(by_epoch=True)
randomness = dict(seed=0)
load_from = None
resume = False
