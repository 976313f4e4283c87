"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from fsr.features.cache import load_tracks
from fsr.features.paper import PaperExtractor
from fsr.features.tracks import extract_track
from fsr.synthetic import spell
from fsr.workers import Workers

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_the_tables_of_a_local_run(fsr, make_corpus, read, address):
    corpus = make_corpus(noise=2.5).folder
    for task, name in ("leave-one-out", "table6"), ("reproduce-table4", "table4"):
        assert fsr(f"{task} --out local --jobs 1 --corpus", corpus).status == 0
        assert fsr(f"{task} --out cluster --scheduler {address} --corpus", corpus).status == 0
        for file in f"{name}.csv", f"{name}-hypotheses.csv":
            assert read(file, "cluster") == read(file, "local")
    assert read("table4.csv", "local")[2]["B2"] != "100.0"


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
from fsr.features.cache import load_tracks
from fsr.features.paper import PaperExtractor
from fsr.synthetic import spell
from fsr.workers import Workers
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
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 10
