import signal
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from fsr.core.errors import FsrError
from fsr.live.server import serving

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture
def port(app):
    with serving(app) as address:
        yield urlsplit(address).port


def get(port, path, headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers={k: v.format(port) for k, v in headers.items()})
    response = connection.getresponse()
    response.close()
    connection.close()
    return response


def test_it_listens_on_loopback_alone(port):
    listening = [one.laddr for one in psutil.Process().net_connections() if one.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/main.js", {"Host": "localhost:{}"}, 200),
        ("/socket", {"Origin": "http://127.0.0.1:{}", **UPGRADE}, 101),
        ("/socket", {"Origin": "http://other.invalid", **UPGRADE}, 403),
        ("/socket", {"Origin": "http://127.0.0.1:1", **UPGRADE}, 403),
        ("/socket", {"Origin": "null", **UPGRADE}, 403),
        ("/socket", UPGRADE, 403),
        ("/socket", {"Host": "other.invalid", "Origin": "http://other.invalid", **UPGRADE}, 403),
        ("/", {"Host": "localhost.other.invalid:{}"}, 403),
        ("/../server.py", {}, 404),
        ("/%2e%2e/server.py", {}, 404),
    ],
)
def test_only_its_own_page_is_answered(port, path, headers, status):
    response = get(port, path, headers)
    assert response.status == status
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_port_in_use_gets_a_message(app, port):
    with pytest.raises(FsrError, match=f"Port {port} is in use"), serving(app, port):
        pass


@pytest.fixture
def with_networks(monkeypatch):
    monkeypatch.setattr("fsr.frontends.landmarks.tracking.open_networks", lambda: None)


def test_the_task_serves_until_it_is_interrupted(fsr, with_networks, monkeypatch, capsys, tmp_path):
    def open_and_interrupt(_):
        port = urlsplit(capsys.readouterr().out.split()[1]).port
        statuses.append(get(port, "/", {}).status)
        signal.default_int_handler(signal.SIGINT, None)

    statuses = []
    monkeypatch.setattr("fsr.cli.live.sleep", open_and_interrupt)
    assert fsr("live --port 0").status == 0
    assert statuses == [200]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--port 70000", "--port is '70000'"),
        ("--model absent.fsr", "absent.fsr: No such file"),
        ("--model notes.txt", "is not a fingerspelling model"),
        ("--corpus notes.txt", "is not a folder"),
    ],
)
def test_a_bad_option_gets_one_line(fsr, with_networks, tmp_path, options, message):
    (tmp_path / "notes.txt").write_text("notes")
    outcome = fsr("live", options)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err


def test_a_missing_hand_model_or_extra_is_named(fsr, monkeypatch):
    assert "get-hand-model" in fsr("live --hand-model absent.zip").err
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert "pip install '.[webcam]'" in fsr("live").err
