from itertools import combinations

import numpy as np
import pytest

from fsr.hmm.long_alignment import follow_chain


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    scores, chain = random.random((9, 3), np.float32), random.integers(3, size=4, dtype=np.int32)
    paths = [np.searchsorted(cuts, np.arange(9), "right") for cuts in combinations(range(1, 9), 3)]
    totals = [scores[np.arange(9), chain[path]].sum() for path in paths]
    found = follow_chain(scores, chain)
    assert scores[np.arange(9), chain[found]].sum() == pytest.approx(max(totals))


def test_a_narrow_band_follows_a_long_chain():
    random = np.random.default_rng(0)
    chain = (random.integers(1, 9, 500).cumsum() % 10).astype(np.int32)
    true = np.arange(500).repeat(random.integers(1, 6, 500))
    scores = np.eye(10, dtype=np.float32)[chain[true]]
    assert (follow_chain(scores, chain, band=20) == true).all()


def test_the_end_is_reached_though_the_scores_hold_the_path_back():
    scores = np.tile(np.float32([1, 0]), (60, 1))
    path = follow_chain(scores, np.int32([0, *[1] * 49]), band=8)
    assert path.tolist() == [0] * 11 + [*range(1, 50)]
