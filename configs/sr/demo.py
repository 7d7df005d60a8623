# A small study that needs no download. Run `make demo` first.
work_dir = "work_dirs/sr/demo"
scale = 4

datasets = dict(demo=dict(root="work_dirs/demo/data/test"))
upscalers = dict(nearest=dict(type="Nearest"), bicubic=dict(type="Bicubic"))
detectors = dict(demo=dict(type="Model", weights="work_dirs/demo/model.pth"))
