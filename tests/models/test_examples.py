import pickle
import shutil
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest

from fsr.core.workers import Workers
from fsr.corpus.records import Recording
from fsr.corpus.sources import FeatureSource, LandmarkSource
from fsr.frontends.landmarks.front_end import LandmarkFrontEnd
from fsr.frontends.ready import ReadyFrontEnd
from fsr.hmm.grammar import FreeSpelling
from fsr.models.examples import load_examples
from tests.brief import BRIEF
from tests.glides import Glides, ready_recipe

LANDMARKS = LandmarkFrontEnd(3, 100.0)


@dataclass
class Points(LandmarkSource):
    count: int

    def digest(self):
        return str(self.count)

    def landmarks(self):
        return np.random.default_rng(self.count).random((self.count, 21, 3), np.float32)


@dataclass
class Ready(FeatureSource):
    values: np.ndarray

    def digest(self):
        return "ready"

    def features(self):
        return self.values


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr("fsr.models.examples._MOST_BYTES_IN_MEMORY", 1000)
    monkeypatch.setenv("FSR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def load(counts):
    recordings = [Recording(str(n), "I", ("A",), "train", Points(n)) for n in counts]
    return [e.values for e in load_examples(recordings, LANDMARKS, 30, Workers(1))]


def test_features_past_the_limit_leave_memory_and_come_back_whole():
    counts = range(500, 550)
    expected = [LANDMARKS.store.extract(Points(count)) for count in counts]
    load([1])
    tracemalloc.start()
    kept = load(counts)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < sum(values.nbytes for values in expected) / 20
    assert list(map(len, kept)) == list(counts)
    with Workers(4) as workers:
        np.testing.assert_equal(workers.map(np.asarray, kept), expected)
    np.testing.assert_equal(pickle.loads(pickle.dumps(kept)), expected)


def test_a_cache_that_is_deleted_or_cannot_be_written_loses_nothing(cache):
    (stored,), expected = load([40]), LANDMARKS.store.extract(Points(40))
    shutil.rmtree(cache)
    cache.write_text("A file where the folder should be.")
    np.testing.assert_array_equal(np.asarray(stored), expected, strict=True)
    np.testing.assert_array_equal(load([40])[0], expected, strict=True)


@pytest.mark.parametrize("name", ["paper", "improved"])
def test_models_depend_neither_on_the_store_nor_on_the_number_of_cores(name):
    examples, recipe = Glides("ABC", width=10).examples(), ready_recipe(name, settings=BRIEF)
    recordings = [Recording(e.id, e.signer, e.letters, "train", Ready(e.values)) for e in examples]
    plain = recipe.fit(examples, Workers(1))
    with Workers(2) as workers:
        stored = load_examples(recordings, ReadyFrontEnd(), 30, workers)
        other = recipe.fit(stored, workers)
        (found,) = other.with_engine(recipe.engine).decode(
            [stored[-1].values], FreeSpelling(), workers
        )
    assert not isinstance(stored[-1].values, np.ndarray)
    np.testing.assert_array_equal(other.hmms.means, plain.hmms.means)
    assert found == examples[-1].letters
