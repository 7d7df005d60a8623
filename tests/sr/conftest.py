import numpy as np
import pytest
from mmengine.config import Config

from mmvcod.sr import study
from mmvcod.sr.methods import DETECTORS, Method
from mmvcod.sr.plan import Plan
from tests.helpers import blob, grey, save
from tests.sr.weights import noise

SHAPE = (41, 54)  # which no scale divides both ways


def write_scene(folder, name, seed, labelled=True):
    """A bright animal on dark noise."""
    mask = blob(seed, SHAPE)
    pixels = noise(*SHAPE, seed) // 4 + 150 * mask[..., None].astype(np.uint8)
    save(folder / "Imgs" / f"{name}.png", pixels)
    if labelled:
        save(folder / "GT" / f"{name}.png", grey(mask))


@pytest.fixture
def seen():
    """Registers ``Channel``, and lists the (upscaler, stem) of each frame it reads."""
    frames = []

    @DETECTORS.register_module(force=True)
    class Channel(Method):
        stop_at = None

        def __init__(self, index=0):
            self.index = index

        def key(self, place):
            return str(self.index)

        def run(self, job):
            for path, pixels in zip(job.inputs, job.frames(), strict=True):
                if len(frames) == self.stop_at:
                    raise KeyboardInterrupt
                frames.append((job.place.upscaler, path.stem))
                if path.stem in job.wanted:
                    yield pixels[..., self.index]

    yield frames
    del DETECTORS.module_dict["Channel"]


@pytest.fixture
def run(tmp_path, seen, monkeypatch):
    """Runs a study of three photos, with some of its config replaced."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(study, "save_report", lambda findings: None)  # it is slow
    for seed, name in enumerate(("ant", "bee", "cod")):
        write_scene(tmp_path / "photos", name, seed)

    def run_study(**changes):
        cfg = dict(
            work_dir="work",
            datasets=dict(photos=dict(root="photos")),
            upscalers=dict(bicubic=dict(type="Bicubic")),
            detectors=dict(red=dict(type="Channel")),
        )
        return study.run_study(Plan(Config(cfg | changes), "cpu"))

    return run_study
