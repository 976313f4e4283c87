import threading

import pytest

from fsr.frontends.landmarks.tracking import stored
from fsr.frontends.landmarks.tracking.weights import VARIABLE
from tests.tracking import stand_ins


@pytest.fixture(autouse=True)
def no_named_model(monkeypatch):
    monkeypatch.setenv(VARIABLE, "")  # Also undoes what --hand-model sets.
    monkeypatch.setattr(stored, "_opened", threading.local())


@pytest.fixture
def networks(monkeypatch, tmp_path):
    """Stand-ins in the place of Google's, with a cache of their own."""
    drawn = stand_ins.networks()
    monkeypatch.setattr(stored, "open_networks", lambda: drawn)
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / ".cache"))
    return drawn
