import multiprocessing
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# There is one fork server, and from Python 3.14 on any data loader may start it.
multiprocessing.set_forkserver_preload(["mmvcod.apis", "tests.engine.probe"])

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real samples in ../shared/data are absent")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def no_run_in_progress():
    """Losses read a run's step from MMEngine's hub, which outlives each test."""
    if logging := sys.modules.get("mmengine.logging"):
        for key in ("iter", "max_iters"):
            logging.MessageHub.get_current_instance().pop_info(key)


@pytest.fixture
def mmseg_scope():
    import torch
    from mmengine.registry import init_default_scope

    import mmvcod.engine  # noqa: F401

    init_default_scope("mmseg")
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def clips_root(tmp_path_factory):
    """Generated train/ and test/; the test sequences have 7, 3 and 12 frames."""
    import numpy as np

    from mmvcod.datasets.camouflage import write_camouflage

    root = tmp_path_factory.mktemp("clips")
    rng = np.random.default_rng(0)
    write_camouflage(root / "train", ["ant", "bee", "cod", "eel"], 6, rng)
    for name, length in (("owl_1.2", 7), ("sea slug", 3), ("yak", 12)):
        write_camouflage(root / "test", [name], length, rng)
    return root


@pytest.fixture(scope="session")
def checkpoint(clips_root, tmp_path_factory):
    """The demo's model after a few steps."""
    from mmvcod.apis import train_model
    from tests.helpers import small_config

    work_dir = tmp_path_factory.mktemp("trained")
    return train_model(small_config(clips_root, work_dir, max_iters=8))
