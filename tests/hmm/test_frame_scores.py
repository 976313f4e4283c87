"""The searches take scores that no HMM made."""

from dataclasses import dataclass
from itertools import groupby, product

import numpy as np
import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.frontends.base import Features
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.grammar import Dictionary, FreeSpelling, LetterNgram
from fsr.hmm.topology import CtcTopology
from fsr.models.confidence import Calibration
from fsr.models.model import Model
from fsr.models.reader import WordReader

WORDS = [tuple(word) for word in ("A", "AA", "AB", "ABB", "BAB")]


def best_of_all_paths(scores, symbols):
    """Each spelling's best score, by trying every symbol in every frame."""
    best = {}
    for path in product(range(3), repeat=len(scores)):
        word = tuple(symbols[column] for column, _ in groupby(path) if symbols[column] != "-")
        best[word] = max(best.get(word, -np.inf), scores[np.arange(len(path)), path].sum())
    del best[()]
    return best


@pytest.mark.parametrize("symbols", ["-AB", "AB-"])
@pytest.mark.parametrize("grammar", [FreeSpelling(), Dictionary(WORDS)], ids=["free", "listed"])
@pytest.mark.parametrize("seed", range(5))
def test_ctc_scores_are_searched_as_by_brute_force(symbols, grammar, seed):
    scores = np.log(np.random.default_rng(seed).dirichlet([0.5] * 3, 6)).astype(np.float32)
    expected = best_of_all_paths(scores, symbols)
    allowed = WORDS if isinstance(grammar, Dictionary) else expected
    topology = CtcTopology.of("AB", symbols.index("-"))
    found = BeamDecoder(topology, topology.network(grammar)).decode(scores)
    assert found.letters == max(allowed, key=expected.get)
    assert found.score == pytest.approx(expected[found.letters], abs=1e-4)


@dataclass(frozen=True)
class Network(Model):
    """Its features are its probabilities of the blank, A and B."""

    topology = CtcTopology.of("AB", blank=0)
    calibration = Calibration(scale=1, unlisted=-3)

    def score(self, values):
        return np.log(values)


def test_a_model_that_is_no_hmm_gets_words_times_and_languages():
    blank, a, b, either = [0.98, 0.01, 0.01], [0.01, 0.98, 0.01], [0.01, 0.01, 0.98], [0, 5, 6]
    values = np.array([a, blank, b, b, blank, either, blank], np.float32) + np.float32(1e-3)
    features = Features(values, np.arange(7), np.arange(0), 10)
    word = WordReader(Network(), FreeSpelling()).read(features, n_best=2)
    assert [one.text for one in word.n_best] == ["ABB", "ABA"]
    assert [letter.end_frame for letter in word.letters] == [1, 4, 6]
    for grammar in Dictionary([tuple("ABA"), tuple("AB")]), LetterNgram([tuple("ABA")] * 5):
        assert Network().decode([values, values[:0]], grammar, Workers(1)) == [tuple("ABA"), ()]
    with pytest.raises(FsrError, match="not made of HMMs"):
        Network().as_hmms()
