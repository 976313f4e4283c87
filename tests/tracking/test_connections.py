"""Only get-hand-model and --scheduler reach outwards. Every attempt is noted, and then refused."""

import ast
import socket
import sys

import pytest

from tests.pages import CHECKOUT
from tests.tracking.stand_ins import write_corpus

_SOCKETS = ("connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr")
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
_OUTWARD = {*(f"socket.{call}" for call in _SOCKETS), *_PROGRAMS}
_CLIENTS = {
    *("aiohttp", "distributed", "ftplib", "http", "httpx", "mediapipe", "requests", "smtplib"),
    *("socket", "subprocess", "urllib.request", "urllib3", "xmlrpc"),
}
_watching: list[list[str]] = []


def _audit(event, arguments):
    if _watching and event in _OUTWARD:
        _watching[0].append(f"{event} {arguments}")
        raise PermissionError("refused by the test")


sys.addaudithook(_audit)  # It cannot be removed again, so it only acts for `attempts`.


@pytest.fixture
def attempts():
    import matplotlib.font_manager  # noqa: F401  Its first import runs fc-list.

    _watching.append(noted := [])
    yield noted
    _watching.clear()


def test_the_way_from_video_to_results_stays_on_this_computer(fsr, networks, attempts, tmp_path):
    write_corpus(tmp_path / "v")
    for line in (
        "index v --train '{signer}/{label}_{take}' --test-share 0.25",
        "check --corpus v",
        "landmarks v --out points",
        "features --corpus v --out features",
        "train --recipe paper --corpus v --out v.fsr",
        "recognize v/anna/AB_0.mov --model v.fsr --continuous",
        "evaluate --model v.fsr --corpus v",
    ):
        outcome = fsr(line)
        assert (outcome.status, attempts) == (0, []), outcome.err


def test_the_download_is_seen(fsr, networks, attempts):
    assert fsr("get-hand-model").status == 1
    assert len(attempts) == 1 and "'pip', 'download'" in attempts[0]


def test_the_scheduler_is_seen(fsr, monkeypatch, request):
    pytest.importorskip("distributed")
    monkeypatch.setattr("fsr.core.workers.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as own:
        port, attempts = own.getsockname()[1], request.getfixturevalue("attempts")
        assert fsr(f"check --quick --scheduler tcp://127.0.0.1:{port}").status == 1
    assert any(str(port) in attempt for attempt in attempts)


def _imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{package}{alias.name}." for alias in node.names)


def test_no_other_module_has_the_means():
    root, clients = CHECKOUT / "fsr", tuple(f"{client}." for client in _CLIENTS)
    files = [f for f in root.rglob("*.py") if any(n.startswith(clients) for n in _imports(f))]
    # The page's server only listens. HTK's programs are local.
    users = {file.relative_to(root).as_posix() for file in files if file.parent.name != "live"}
    outward = {"frontends/landmarks/tracking/wheel.py", "core/workers/cluster.py"}
    assert users == {*outward, "hmm/htk/tools.py"}
