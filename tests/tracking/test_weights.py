import hashlib
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

from fsr.frontends.landmarks.tracking import weights, wheel
from tests.corpus.scenes import open_source
from tests.tracking.stand_ins import hand, picture

NETWORKS = {"palm_detection_full.tflite": b"palm", "hand_landmark_full.tflite": b"landmarks"}
IN_THE_WHEEL = {f"mediapipe/modules/{name}": network for name, network in NETWORKS.items()}
IN_THE_WHEEL |= {"mediapipe-0.10.21.dist-info/LICENSE": "Apache", "mediapipe/__init__.py": ""}
DIGESTS = tuple(hashlib.sha256(network).hexdigest() for network in NETWORKS.values())


def archive(path, members):
    with ZipFile(path, "w") as content:
        for name, member in members.items():
            content.writestr(name, member)
    return path


@pytest.fixture
def pip(monkeypatch, tmp_path):
    """In pip's place, something that notes its command line and gives a made-up wheel."""
    lines = []

    def download(line, **_):
        lines.append(line)
        archive(Path(line[line.index("--dest") + 1], "mediapipe.whl"), IN_THE_WHEEL)
        return subprocess.CompletedProcess(line, 0)

    monkeypatch.setattr(wheel.subprocess, "run", download)
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    return lines


def test_the_weights_are_fetched_once_with_their_licence(fsr, pip, monkeypatch):
    monkeypatch.setattr(weights, "_DIGESTS", DIGESTS)
    assert all("Google" in fsr("get-hand-model").out for _ in range(2))
    (line,) = pip
    assert {"download", "--no-deps", "--only-binary=:all:", "mediapipe==0.10.21"} <= set(line)
    assert set(ZipFile(weights.find_model()).namelist()) == {*NETWORKS, "LICENSE", "NOTICE"}
    weights.cached_model().write_text("damaged")
    assert fsr("get-hand-model").status == 0 and len(pip) == 2


def test_other_weights_are_not_kept(fsr, pip):
    assert "not those that Google published" in fsr("get-hand-model").err
    assert not weights.cached_model().exists()


def test_a_failed_download_gives_pips_reason(fsr, pip, monkeypatch):
    failed = subprocess.CompletedProcess([], 1, "", "Retrying\nERROR: No matching distribution\n")
    monkeypatch.setattr(wheel.subprocess, "run", lambda *_, **__: failed)
    outcome = fsr("get-hand-model")
    assert outcome.err.count("\n") == 1 and "(No matching distribution)" in outcome.err
    assert "hand_landmarker.task from https://" in outcome.err and "--hand-model" in outcome.err


@pytest.fixture
def index(monkeypatch, tmp_path):
    """No pip, and the pages of a package index on this computer that asks for a password."""
    pages = {
        "/simple/mediapipe/": f'<a href="../../{wheel.WHEEL}#sha256=0">it</a>'.encode(),
        f"/{wheel.WHEEL}": archive(tmp_path / "a.whl", IN_THE_WHEEL).read_bytes(),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_known = self.headers["Authorization"] == f"Basic {b64encode(b'me:s3cret').decode()}"
            self.send_response_only(401 if not is_known else 200 if self.path in pages else 404)
            self.send_header("WWW-Authenticate", 'Basic realm="index"')
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://me:s3cret@127.0.0.1:{server.server_port}/simple"
        monkeypatch.setenv("UV_DEFAULT_INDEX", address)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(wheel, "find_spec", lambda _: None)
        monkeypatch.setattr(weights, "_DIGESTS", DIGESTS)
        yield pages
        server.shutdown()


def test_without_pip_the_weights_come_from_the_users_index(fsr, index):
    assert fsr("get-hand-model").status == 0
    assert weights.read_weights(weights.find_model()) == tuple(NETWORKS.values())


@pytest.mark.parametrize(
    ("page", "content", "reason"),
    [
        ("/simple/mediapipe/", b'<a href="mediapipe-1.0.whl">', "does not list it"),
        (f"/{wheel.WHEEL}", None, "Not Found"),
        (f"/{wheel.WHEEL}", b"PK", "not those that Google published"),
    ],
)
def test_when_the_wheel_is_gone_googles_other_file_is_named(fsr, index, page, content, reason):
    index[page] = content
    if content is None:
        del index[page]
    outcome = fsr("get-hand-model")
    assert outcome.err.count("\n") == 1 and reason in outcome.err
    assert "hand_landmarker.task" in outcome.err and "s3cret" not in outcome.err
    assert not weights.cached_model().exists()


def test_a_task_file_gives_its_two_networks(tmp_path):
    members = {"hand_landmarks_detector.tflite": b"landmarks", "hand_detector.tflite": b"palm"}
    task = archive(tmp_path / "hand_landmarker.task", members)
    task.write_bytes(b"\0\0" + task.read_bytes())  # A bundle may be padded, to align its members.
    assert weights.read_weights(task) == (b"palm", b"landmarks")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("", "needs the hand model"),
        ("--hand-model absent.zip", "absent.zip is not a file"),
        ("--hand-model a.jpg", "a.jpg is damaged, or is not a hand model"),
        ("--hand-model other.zip", "other.zip is damaged, or is not a hand model"),
    ],
)
def test_a_missing_or_wrong_model_is_named(fsr, option, message):
    pytest.importorskip("ai_edge_litert")
    Image.fromarray(picture()).save("a.jpg")
    archive("other.zip", NETWORKS)
    outcome = fsr("landmarks a.jpg --out a.npy", option)
    assert outcome.err.count("\n") == 1
    assert message in outcome.err and "fsr get-hand-model" in outcome.err


def test_a_corpus_without_the_model_has_one_problem(fsr, tmp_path):
    for label in "ABC":
        Image.fromarray(picture(hand(100, ord(label)))).save(f"{label}.jpg")
    assert fsr("index . --train '{label}'").status == 0
    lines = fsr("check --corpus .").out.splitlines()
    assert sum("get-hand-model" in line or "webcam" in line for line in lines) == 1


def test_another_model_shares_nothing_in_the_cache(networks, tmp_path, monkeypatch):
    Image.fromarray(picture(hand(100, 150))).save(tmp_path / "a.jpg")
    source, digests = open_source(tmp_path / "a.jpg"), set()
    for model in "", archive(tmp_path / "other.zip", NETWORKS):
        monkeypatch.setenv(weights.VARIABLE, str(model))
        digests.add(source.digest())
        source.landmarks()
    assert len(digests) == networks.palm.runs == 2
