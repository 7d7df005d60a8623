"""A published network against values that its official code computed.

``golden_values/<name>.json`` holds the values, and ``<name>.layout.json.gz`` the
names and shapes of the tensors that the official code saves.
"""

import gzip
import json

import numpy as np
import pytest
import torch
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from PIL import Image

from mmvcod.apis import VCODInferencer
from tests import golden


def published_layout(name):
    packed = (golden.FOLDER / f"{name}.layout.json.gz").read_bytes()
    return json.loads(gzip.decompress(packed))


def save_published(name, folder):
    """Write a file of seeded weights, laid out as the published one is."""
    path = folder / f"{name}.pth"
    torch.save(golden.published_state(published_layout(name)), path)
    return path


def samples_with(**fields):
    """A data sample for each frame of tensors ``(N, 1, H, W)``."""
    return [
        SegDataSample(
            **{key: PixelData(data=x) for key, x in zip(fields, frame, strict=True)}
        )
        for frame in zip(*fields.values(), strict=True)
    ]


class Parity:
    """Subclass this as ``Test<Method>``, and set ``name``.

    Attributes:
        name: The golden files' name.
        also: The names of other published files that the model needs.
    """

    pytestmark = pytest.mark.slow
    name = ""
    also = ()

    @pytest.fixture(scope="class")
    @classmethod
    def detector(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp(cls.name)
        files = [save_published(name, folder) for name in (cls.name, *cls.also)]
        weights = ",".join(map(str, files))
        yield VCODInferencer(cls.config(), weights, device="cpu", precision="fp32")
        for file in files:
            file.unlink()

    @staticmethod
    def config():
        """None, for the config that the published file is recognised as needing."""

    def targets(self, inputs, masks):
        """The fields of the samples that the loss reads."""
        return dict(gt_sem_seg=masks.long())

    def shape(self, case):
        return golden.golden(self.name, f"{case}_input").tolist()

    def test_logits(self, detector):
        inputs = golden.seeded_inputs(*self.shape("logits"))
        with torch.no_grad():
            logits = detector.loaded.model.encode_decode(inputs, [])
        golden.assert_golden(logits, self.name, "logits")

    def test_map_from_a_jpeg(self, detector, shared_data, monkeypatch):
        monkeypatch.setattr("mmvcod.inference.predictor.split_at_cuts", lambda x: [x])
        count, position = self.shape("map")
        files = golden.sample_jpegs(shared_data, count)
        frames = [np.asarray(Image.open(file).convert("RGB")) for file in files]
        found = list(detector.stream(frames))[position].probability
        expected = golden.golden(self.name, "map")
        assert np.ptp(expected) > 64
        assert golden.sampled(found, len(expected)) == pytest.approx(expected, abs=1)

    def test_loss(self, detector):
        shape = self.shape("loss")
        inputs, masks = golden.seeded_inputs(*shape), golden.seeded_masks(*shape)
        samples = samples_with(**self.targets(inputs, masks))
        with torch.no_grad():
            losses = detector.loaded.model.loss(inputs, samples)
        expected = golden.golden(self.name, "loss")
        assert float(sum(losses.values())) == pytest.approx(expected, rel=1e-4)
