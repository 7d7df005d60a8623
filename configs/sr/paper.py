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
    ART=dict(type="Checkpoint", weights="data/sr/SR_ART_x4.pth"),
    # Its authors test on whole images, so the tile is larger than nearly all of them.
    CAT=dict(type="Checkpoint", weights="data/sr/SR_CAT_A_x4.pth", tile=768),
)

# The authors' files under their own names, in a folder for each method.
detectors = {
    name: dict(type="Model", weights=f"data/sr/{name}/{file}")
    for name, file in {
        "SINet": "SINet_40.pth",
        "SINet-V2": "Net_epoch_best.pth",
        "DGNet": "Net_epoch_best.pth",
        "FAPNet": "FAPNet.pth",
        "C2FNet": "C2FNet-39.pth",
        "C2FNet-V2": "C2FNet-49.pth",
        "BGNet": "BGNet.pth",
        "CamoFormer": "CamoFormer.pth",
    }.items()
}
# UR-COD refines the maps of SINet-V2, which it runs itself.
detectors["UR-COD"] = dict(
    type="Model",
    weights=["data/sr/UR-COD/Model_100_gen.pth", detectors["SINet-V2"]["weights"]],
)
