from importlib import import_module

import pytest

from tests.sam.scenes import ColourMemory, ColourSam


@pytest.fixture
def stand_in(monkeypatch):
    """Colours in place of SAM 2, on whole frames, so that encodings can be counted."""
    for module, name, double in (
        ("annotation.annotate", "Sam", ColourSam),
        ("sam.refiner", "Sam", ColourSam),
        ("sam.tracker", "ObjectMemory", ColourMemory),
        ("sam.crops", "_SMALLEST", 1),
    ):
        monkeypatch.setattr(import_module(f"mmvcod.{module}"), name, double)
    ColourSam.encoded = 0
    return ColourSam
