# The grid of Wen et al., "When Super-Resolution Meets Camouflaged Object Detection",
# with bicubic added as a control. `--check` lists what is still missing.
work_dir = "work_dirs/sr/paper"
scale = 4
channel = "y"
border = 4

datasets = dict(
    CAMO=dict(root="data/TestDataset/CAMO"),
    CHAMELEON=dict(root="data/TestDataset/CHAMELEON"),
    COD10K=dict(root="data/TestDataset/COD10K"),
    NC4K=dict(root="data/TestDataset/NC4K"),
)

upscalers = dict(
    bicubic=dict(type="Bicubic"),
    EDSR=dict(type="Checkpoint", weights="data/sr/edsr_x4-4f62e9ef.pt"),
    ESRGAN=dict(type="Checkpoint", weights="data/sr/RRDB_ESRGAN_x4.pth"),
    SwinIR=dict(
        type="Checkpoint",
        weights="data/sr/001_classicalSR_DF2K_s64w8_SwinIR-M_x4.pth",
    ),
    # Run these on <work_dir>/images/<dataset>/reduced.
    ART=dict(type="Results", folder="data/sr/ART/{dataset}"),
    CAT=dict(type="Results", folder="data/sr/CAT/{dataset}"),
)

# Run these on <work_dir>/images/<dataset>/<upscaler>, or name a Program in their place.
detectors = {
    name: dict(type="Results", folder="data/sr/" + name + "/{dataset}/{upscaler}")
    for name in (
        *("SINet", "SINet-V2", "DGNet", "FAPNet", "C2FNet", "C2FNet-V2"),
        *("BGNet", "CamoFormer", "UR-COD"),
    )
}
