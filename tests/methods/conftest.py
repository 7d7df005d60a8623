import pytest
from mmengine.logging import MessageHub


@pytest.fixture
def at_epoch(monkeypatch):
    """Makes losses believe that a run is in an epoch, counted from 1."""

    def enter(epoch, epochs):
        state = dict(iter=epoch - 1, max_iters=epochs)
        hub = MessageHub.get_current_instance()
        monkeypatch.setattr(hub, "_runtime_info", state)

    return enter
