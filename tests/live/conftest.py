import shutil

import pytest

from fsr.live.app import App
from tests.live.performer import Performer
from tests.live.signer import BRIEF, Caller, Signer, record, train


@pytest.fixture
def signer():
    return Signer()


@pytest.fixture
def performer(monkeypatch):
    performer = Performer()
    monkeypatch.setattr("fsr.live.connection.parse_request", performer.parse_request)
    return performer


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


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """In the last round the signer makes a B when asked for W. L has a lone take."""
    folder, signer = tmp_path_factory.mktemp("corpus"), Signer()
    app = App(folder, lambda: signer, settings=BRIEF)
    caller = Caller(app)
    record(caller, signer, folder, "ABW", "ABWABWABB", takes=3)
    record(caller, signer, folder, "L", "L")
    return folder, train(caller, app)


@pytest.fixture
def trained_folder(trained, folder):
    return shutil.copytree(trained[0], folder)
