import pickle
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from benchmarks.glides import Glides
from fsr.core.errors import FsrError
from fsr.features.shelf import Shelf
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.models.examples import Example
from fsr.workers import Workers
from tests.recognizer.conftest import BRIEF


@pytest.fixture
def shelf(monkeypatch):
    monkeypatch.setattr("fsr.features.shelf._MOST_BYTES_IN_MEMORY", 1000)
    return Shelf()


def test_tracks_past_the_limit_leave_memory_and_come_back_whole(shelf):
    def track(number):
        return np.random.default_rng(number).random((number, 500), np.float32)

    tracemalloc.start()
    kept = [shelf.keep(track(number)) for number in range(100)]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < sum(track(number).nbytes for number in range(100)) / 20
    with Workers(4) as workers:
        read = workers.map(np.asarray, kept)
    for number, (values, sent) in enumerate(
        zip(read, pickle.loads(pickle.dumps(kept)), strict=True)
    ):
        assert len(kept[number]) == number
        np.testing.assert_array_equal(values, track(number), strict=True)
        np.testing.assert_array_equal(sent, track(number), strict=True)


@pytest.mark.parametrize("name", ["paper", "improved"])
def test_models_depend_neither_on_the_shelf_nor_on_the_number_of_cores(shelf, name):
    examples, engine = Glides("ABC", width=10).examples(), BuiltinEngine()
    shelved = [Example(e.signer, e.letters, shelf.keep(e.track)) for e in examples]
    plain = BRIEF.recipe(name).fit(examples, None, engine, Workers(1))
    with Workers(2) as workers:
        other = BRIEF.recipe(name).fit(shelved, None, engine, workers)
        (found,) = other.spell([shelved[-1].track], FreeSpelling(), engine, workers)
    np.testing.assert_array_equal(other.models.means, plain.models.means)
    assert found.letters == examples[-1].letters


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device stands for a full disk")
def test_a_full_disk_is_named(shelf, monkeypatch):
    full = partial(Path("/dev/full").open, "wb")
    monkeypatch.setattr("fsr.features.shelf.TemporaryFile", lambda **_: full())
    with pytest.raises(FsrError, match=r"No space left.*TMPDIR"):
        shelf.keep(np.zeros((100, 4), np.float32))
