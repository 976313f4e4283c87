import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fsr.core.workers import Workers
from fsr.corpus.sources import CloudSource
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.store import load_tracks
from fsr.frontends.tracks import extract_track, hand_frames
from fsr.synthetic import spell

EXTRACTOR = PaperExtractor()


@dataclass
class Blobs(CloudSource):
    """Random clouds, with no hand in the second."""

    seed: int
    sizes: tuple = (400, 0, 500)
    broken: bool = False
    reads: list = field(default_factory=list)

    def digest(self):
        return f"blobs/{self.seed}/{self.sizes}"

    def clouds(self):
        if self.broken:
            raise KeyboardInterrupt
        self.reads.append(1)
        rng = np.random.default_rng(self.seed)
        return (rng.uniform(0.8, 0.84, (size, 3)).astype(np.float32) for size in self.sizes)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def load(*sources, extractor=EXTRACTOR, jobs=1):
    with Workers(jobs) as workers:
        return load_tracks(sources, extractor, workers)


def test_a_frame_without_a_hand_is_a_row_of_nan():
    track = extract_track(Blobs(0), EXTRACTOR)
    assert np.isnan(track).sum(axis=1).tolist() == [0, 57, 0]
    assert_array_equal(hand_frames(track), track[[0, 2]])


@pytest.mark.parametrize("sizes", [(400, 0, 500), (0,), ()])
def test_a_second_run_reads_no_frames(sizes):
    source = Blobs(0, sizes)
    (cold,), (warm,) = load(source), load(source)
    assert len(source.reads) == 1
    assert_array_equal(warm, cold, strict=True)
    assert_array_equal(warm, extract_track(source, EXTRACTOR), strict=True)


def test_cached_and_new_tracks_keep_their_order_on_any_number_of_threads():
    sources = [Blobs(0), Blobs(3), Blobs(1), Blobs(2), Blobs(0)]
    load(sources[2])
    for source, track in zip(sources, load(*sources, jobs=3), strict=True):
        assert_array_equal(track, extract_track(source, EXTRACTOR))


def test_other_settings_get_entries_of_their_own():
    coarse = PaperExtractor(HandSettings(leaf=0.006))
    load(Blobs(0))
    assert_array_equal(load(Blobs(0), extractor=coarse)[0], extract_track(Blobs(0), coarse))


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-9], lambda b: b[:20] + bytes(8) + b[28:], lambda b: b[::-1]],
    ids=["emptied", "cut short", "values changed", "garbled"],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    (track,) = load(Blobs(0))
    (entry,) = cache.glob("*/*/*")
    content = entry.read_bytes()
    entry.write_bytes(damage(content))
    assert_array_equal(load(Blobs(0))[0], track)
    assert entry.read_bytes() == content


def test_an_interrupted_run_resumes(cache):
    done = Blobs(0)
    with pytest.raises(KeyboardInterrupt):
        load(done, Blobs(1, broken=True))
    assert len([*cache.glob("*/*/*")]) == 1
    load(done, Blobs(1))
    assert len(done.reads) == 1


def test_an_unwritable_cache_does_not_stop_a_run(cache):
    cache.write_text("A file where the folder should be.")
    assert_array_equal(load(Blobs(0))[0], extract_track(Blobs(0), EXTRACTOR))


def test_runs_share_a_cache(cache):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: load(*map(Blobs, range(10))), range(3)))
    assert_array_equal(runs, [runs[0]] * 3)
    assert len([*cache.glob("*/*/*")]) == 10


def test_a_warm_run_imports_no_compiler():
    program = """
import sys
from fsr.frontends.store import load_tracks
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.synthetic import spell
from fsr.core.workers import Workers

print(load_tracks([spell("A")], PaperExtractor(), Workers(1))[0].shape[1], "numba" in sys.modules)
"""
    load(spell("A"))
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "57 False\n"
