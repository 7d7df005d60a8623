from importlib import import_module

import pytest

from tests.annotation.scenes import ColourSam, ColourTracker


@pytest.fixture
def stand_in(monkeypatch):
    for module, name, double in (
        ("annotate", "Sam", ColourSam),
        ("refiner", "Sam", ColourSam),
        ("refiner", "Tracker", ColourTracker),
        ("propagation", "Tracker", ColourTracker),
    ):
        monkeypatch.setattr(import_module(f"mmvcod.annotation.{module}"), name, double)
    ColourSam.encoded = 0
    return ColourSam
