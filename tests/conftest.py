import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from fsr.cli import main
from fsr.core.notes import say_once

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSR_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("FSR_ENGINE", raising=False)
        yield


@pytest.fixture(autouse=True)
def nothing_said_yet():
    say_once.cache_clear()


@pytest.fixture(scope="session")
def real_data():
    """Other people's recordings, which the project cannot ship."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real recordings are not beside the checkout")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def fsr(capsys, monkeypatch, tmp_path):
    """Run a command line in `tmp_path`, as in `fsr("check --corpus", folder)`."""
    monkeypatch.chdir(tmp_path)

    def run(*parts):
        words = [w for p in parts for w in (shlex.split(p) if isinstance(p, str) else [str(p)])]
        monkeypatch.setattr("sys.argv", ["fsr", *words])
        say_once.cache_clear()
        status = 0
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
        return Outcome(status, *capsys.readouterr())

    return run
