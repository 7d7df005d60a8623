"""Finding, reading and searching a config.

Importing this module lets MMEngine, and so mmseg's ``init_model``, read ``mmvcod::``.
"""

import copy
from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.config.utils import MODULE2PACKAGE
from mmengine.utils import is_installed

import mmvcod
from mmvcod.errors import InputError, config_error
from mmvcod.media.limits import check_clip_len, check_frame_size

RESIZES = ("Resize", "AlignedResize", "ResizeViews")
_PACKAGE = "mmvcod::"


def shipped_configs() -> Path:
    """``configs/`` inside an installed wheel, or beside the package in a checkout."""
    package = Path(mmvcod.__file__).parent
    return (
        package / "configs"
        if (package / "configs").is_dir()
        else package.parent / "configs"
    )


def load_config(config: str | Path | Config) -> Config:
    """Load a config file, or a shipped one by name, such as ``vcod/yuv20k.py``.

    In the file, ``_base_ = "mmvcod::vcod/yuv20k.py"`` inherits a shipped config.
    """
    if isinstance(config, Config):
        return copy.deepcopy(config)
    name = str(config).removeprefix(_PACKAGE).removeprefix("configs/")
    for path in (Path(config).expanduser(), shipped_configs() / name):
        if path.is_file():
            return _parse(path)
    raise InputError(f"{config}: no such config, here or in {shipped_configs()}")


def _parse(path: Path) -> Config:
    try:
        return Config.fromfile(str(path))
    except Exception as error:  # a config is a program, and can fail in any way
        raise config_error(path, error) from error


def _register_package() -> None:
    """Wrap MMEngine's two config look-ups, because its table of packages is fixed."""
    read_file, find_base = Config.fromfile, Config._get_cfg_path

    def resolved(name: Any) -> Any:
        if not str(name).startswith(_PACKAGE):
            return name
        return str(shipped_configs() / str(name).removeprefix(_PACKAGE))

    @wraps(read_file)
    def fromfile(filename: Any, *args: Any, **kwargs: Any) -> Config:
        return read_file(resolved(filename), *args, **kwargs)

    Config.fromfile = staticmethod(fromfile)
    Config._get_cfg_path = staticmethod(
        lambda cfg_path, filename: find_base(resolved(cfg_path), filename)
    )


_register_package()
if not is_installed(MODULE2PACKAGE["mmseg"]):  # OneDL renamed it, and broke mmseg::
    MODULE2PACKAGE["mmseg"] = "mmseg"


def check_limits(tree: dict) -> None:
    """Refuse clips and input sizes past the limits, before anything is allocated."""
    for option in ("clip_len", "num_frames"):
        for node in nodes_with(tree, option):
            check_clip_len(node[option], option)
    for node in nodes_with(tree, "scale"):
        if node.get("type") in RESIZES and (scale := node["scale"]):
            width, height = (scale, scale) if isinstance(scale, int) else scale
            check_frame_size(width, height, "The scale of Resize")


def nodes_with(tree: Any, key: str) -> Iterator[dict]:
    """Every dict in a nested config that has ``key``."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list | tuple):
        for branch in tree:
            yield from nodes_with(branch, key)
