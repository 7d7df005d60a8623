import numpy as np
from PIL import Image


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(path, **options)
    return path


def blob(seed, shape=(24, 32)):
    """A bool ellipse whose place and size depend on the seed."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    (row, column), (tall, wide) = rng.uniform(0.3, 0.7, 2), rng.uniform(0.12, 0.3, 2)
    return ((rows - row) / tall) ** 2 + ((columns - column) / wide) ** 2 < 1


def grey(mask):
    return mask.astype(np.uint8) * 255


def write_sequence(folder, length, labelled=None, shape=(24, 32)):
    """Frame i is filled with the value i, and its mask is blob(i)."""
    for index in range(length):
        frame = np.full((*shape, 3), index, np.uint8)
        save(folder / "Imgs" / f"{index:05d}.png", frame)
        if labelled is None or index in labelled:
            save(folder / "GT" / f"{index:05d}.png", grey(blob(index, shape)))


def small_config(data_root, work_dir, max_iters=2):
    from mmvcod.zoo.config_edits import set_data, set_max_iters
    from mmvcod.zoo.configs import load_config

    cfg = load_config("vcod/demo.py")
    cfg.update(work_dir=str(work_dir), log_level="WARNING")
    set_data(cfg, data_root=data_root)
    set_max_iters(cfg, max_iters)
    return cfg


def epoch_config(data_root, work_dir, **probe):
    """Three epochs of two steps, with validation and every source of randomness."""
    import tests.engine.probe  # noqa: F401
    from mmvcod.zoo.configs import load_config

    cfg, full = small_config(data_root, work_dir), load_config("vcod/yuv20k.py")
    for key in ("default_hooks", "log_processor", "val_cfg", "val_evaluator"):
        cfg[key] = full[key]
    cfg.train_cfg = dict(full.train_cfg, max_epochs=3)
    cfg.model.backbone.encoder.drop_path_rate = 0.3
    cfg.train_dataloader.sampler = full.train_dataloader.sampler
    cfg.train_dataloader.dataset.indices = 4
    cfg.train_dataloader.dataset.pipeline.insert(-1, dict(type="PhotoMetricDistortion"))
    cfg.val_dataloader = cfg.to_dict()["test_dataloader"]
    cfg.val_dataloader.dataset.indices = 1
    cfg.custom_imports.imports.append("tests.engine.probe")
    cfg.custom_hooks = [*cfg.custom_hooks, dict(type="ProbeHook", **probe)]
    return cfg


def same_weights(first, second):
    import torch

    return first.keys() == second.keys() and all(
        torch.equal(first[key], second[key]) for key in first
    )


def randomise(module, std=0.2):
    """Move every weight off its start, where zeros would hide a wrong formula."""
    import torch

    with torch.no_grad():
        for parameter in module.parameters():
            parameter.add_(torch.randn_like(parameter) * std)
    return module
