import pytest

from fsr.live.app import App
from fsr.models.settings import ImprovedSettings, Settings
from tests.live.signer import Caller, Signer

BRIEF = Settings(improved=ImprovedSettings(steps=80, hidden_layers=(48,), axes=8))


@pytest.fixture
def signer():
    return Signer()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def open_app(folder, signer):
    opened = []

    def open_one(model=None, settings=BRIEF):
        opened.append(App(folder, lambda: signer, model=model, settings=settings))
        return opened[-1]

    yield open_one
    for app in opened:
        app.close()


@pytest.fixture
def app(open_app):
    return open_app()


@pytest.fixture
def caller(app):
    return Caller(app)
