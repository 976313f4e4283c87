"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers, cluster
from fsr.corpus.records import Recording
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.frontends.store import load_tracks
from fsr.frontends.tracks import extract_track
from fsr.frontends.user import UserFrontEnd
from fsr.hmm.htk.tools import find_tools
from fsr.models.examples import load_examples
from fsr.synthetic import protocol, spell
from tests.engines import needs_htk

distributed = pytest.importorskip("distributed")


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
LOOPBACK["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def address():
    """Its workers stay in another folder than any test's."""
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local:
        yield local.scheduler_address


def test_a_cluster_gives_the_tables_of_a_local_run(fsr, make_corpus, read, address):
    corpus = make_corpus(noise=2.5).folder.name
    for task, name in ("leave-one-out", "table6"), ("reproduce-table4", "table4"):
        assert fsr(f"{task} --out local --jobs 1 --corpus", corpus).status == 0
        assert fsr(f"{task} --out cluster --scheduler {address} --corpus", corpus).status == 0
        for file in f"{name}.csv", f"{name}-hypotheses.csv":
            assert read(file, "cluster") == read(file, "local")
    assert read("table4.csv", "local")[2]["B2"] != "100.0"


def test_workers_that_outlive_a_run_read_a_descriptor_s_modules_anew(
    address, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "unit.py").write_text("from unit_of_mine import UNIT\ndef unit(hand): return UNIT")
    sources = [spell("AB", take=take).as_landmarks() for take in range(4)]
    recordings = [Recording(str(n), "I", ("A", "B"), "train", one) for n, one in enumerate(sources)]
    for unit in 1, 2:
        (tmp_path / "unit_of_mine.py").write_text(f"UNIT = {unit}")
        code = UserCode.open(f"{tmp_path}/unit.py:unit")
        front_end = UserFrontEnd.open(LandmarkFrontEnd(3), [code], False, recordings)
        with Workers(scheduler=address) as workers:
            examples = load_examples(recordings, front_end, 30, workers)
        assert {value for one in examples for value in one.values[:, 0]} == {unit}


def test_what_jobs_share_reaches_each_worker_once(address, tmp_path):
    class Counted:
        def __reduce__(self):
            return arrive, (tmp_path,)

    def arrive(folder):
        (folder / f"{os.getpid()}-{uuid4()}").touch()
        return "features"

    with Workers(scheduler=address) as workers:
        found = workers.share(lambda common, job, _: (common, job), Counted(), range(12), "", 2)
    assert found == [("features", job) for job in range(12)]
    arrivals = Counter(file.name.partition("-")[0] for file in tmp_path.iterdir())
    del arrivals[str(os.getpid())]  # The scheduler's.
    assert list(arrivals.values()) == [1, 1]


def test_workers_write_into_the_folder_of_the_client(fsr, address, read, tmp_path, monkeypatch):
    fewer = replace(protocol._QUICK, takes={"train": 1, "test": 1, "dev": 1})
    monkeypatch.setattr(protocol, "_QUICK", fewer)
    outcome = fsr(f"synthesize --quick --landmarks --out made --scheduler {address}")
    assert outcome.status == 0, outcome.err
    rows = read("manifest.csv", "made")
    assert rows and all((tmp_path / "made" / row["path"]).exists() for row in rows)


@needs_htk
def test_workers_find_htk_and_its_folder_by_relative_paths(
    fsr, make_corpus, address, tmp_path, monkeypatch
):
    monkeypatch.setenv("FSR_HTK_BIN", os.path.relpath(Path(find_tools()["HVite"]).parent))
    line = f"reproduce-table4 --engine htk --keep-htk kept --scheduler {address} --corpus"
    assert fsr(line, make_corpus().folder.name).status == 0
    assert list(tmp_path.glob("kept/decode-*/batch-1/result.mlf"))


def test_a_worker_of_another_version_is_refused(address, monkeypatch):
    monkeypatch.setattr("fsr.__version__", "0.0.1")
    with pytest.raises(FsrError, match=r"worker at .* has fsr \d.*, but this is fsr 0.0.1"):
        Workers(scheduler=address)


def test_the_loss_of_the_last_worker_ends_in_a_message(monkeypatch, caplog):
    def leave(_):
        worker = distributed.get_worker()
        worker.loop.add_callback(worker.close, executor_wait=False)
        while worker.status.name != "closed":
            time.sleep(0.01)

    with (
        distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as local,
        Workers(scheduler=local.scheduler_address) as workers,
    ):
        monkeypatch.setattr(cluster, "_SECONDS_FOR_A_WORKER", 1)
        monkeypatch.setattr(cluster, "_SECONDS_BETWEEN_LOOKS", 0.05)
        with pytest.raises(FsrError, match=r"has no workers.*dask worker tcp://127.0.0.1"):
            workers.map(leave, [1])
    assert "lost its last worker" in caplog.text


def test_features_survive_a_worker_that_is_killed(address, tmp_path):
    extractor, sources = PaperExtractor(), [spell(("A", "B"), take=take) for take in range(8)]
    victim = tmp_path / "victim"

    def extract_or_die(source, extract):
        if source == sources[3] and not victim.exists():
            victim.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return extract(source)

    extract = partial(extract_track, extractor=extractor)
    with Workers(scheduler=address) as workers:
        survived = workers.map(partial(extract_or_die, extract=extract), sources)
        cached = load_tracks(sources, extractor, workers)
    assert int(victim.read_text()) != os.getpid()
    for source, *tracks in zip(sources, survived, cached, strict=True):
        np.testing.assert_array_equal(tracks, [extract(source)] * 2)


def test_two_runs_share_one_cache_at_the_same_time(tmp_path):
    script = """
from fsr.frontends.store import load_tracks
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.core.user_code import UserCode
from fsr.corpus.records import Recording
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.frontends.user import UserFrontEnd
from fsr.models.examples import load_examples
from fsr.synthetic import spell
from fsr.core.workers import Workers
sources = [spell(("A", "B"), take=take) for take in range(10)]
print([track.tobytes().hex() for track in load_tracks(sources, PaperExtractor(), Workers(1))])
"""
    start = partial(
        subprocess.Popen,
        [sys.executable, "-c", script],
        env=os.environ | {"FSR_CACHE": str(tmp_path)},
        stdout=subprocess.PIPE,
    )
    first, second = [run.communicate()[0] for run in (start(), start())]
    assert first == second == start().communicate()[0] != b""
    assert len(list(tmp_path.glob("features/*/*"))) == 10
    assert not list(tmp_path.rglob("*.part"))
