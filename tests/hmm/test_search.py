import math
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.stats import norm

from fsr.errors import FsrError
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.decoder import Decoder
from fsr.hmm.grammar import Dictionary, FreeSpelling, LetterNgram
from fsr.hmm.models import log_probabilities
from fsr.hmm.network import build_network
from fsr.hmm.ngram import BOUNDARY, LetterCounts
from fsr.letters import transitions_of
from fsr.recognizer.paper import PaperRecipe
from fsr.workers import Workers
from tests.glides import Glides

WORDS = [tuple(word) for word in ("A", "AB", "ABC", "ABA", "CAB", "BCAB")]


def train(glides, states, words=None):
    examples = glides.examples() + glides.examples(words or [])
    recipe = PaperRecipe().vary(topology="B1", states=states)
    return recipe.fit(examples, None, BuiltinEngine(), Workers(1))


def score_over_all_cuts(word, frames, models):
    """Align each of the word's models alone, for every way of sharing out the frames."""

    def align(unit, start, end):
        model, part = models[unit], frames[start:end, None]
        densities = norm.logpdf(part, model.means, np.sqrt(model.variances)).sum(axis=2)
        densities, path = densities.T.astype(np.float32, order="C"), np.empty(end - start, np.int32)
        return best_path(densities, 0, end - start, log_probabilities(model.transitions), path)

    units = transitions_of(word)
    spans = combinations(range(len(frames) + 1), 2)
    scores = {(unit, span): align(unit, *span) for span in spans for unit in set(units)}
    cuts = combinations(range(1, len(frames)), len(units) - 1)
    return max(
        sum(scores[step] for step in zip(units, pairwise((0, *cut, len(frames))), strict=True))
        for cut in cuts
    )


def ngram_score(word):
    counts, padded = LetterCounts(WORDS, "ABC", 3), (BOUNDARY, *word, BOUNDARY)
    runs = (padded[max(0, end - 3) : end] for end in range(2, len(padded) + 1))
    return 2 * sum(math.log(counts.probability(run[:-1], run[-1])) for run in runs)


@pytest.mark.parametrize("grammar", [FreeSpelling(), Dictionary(WORDS), LetterNgram(WORDS, 3, 2)])
@pytest.mark.parametrize("seed", range(2))
def test_both_searches_agree_with_brute_force(grammar, seed):
    glides = Glides(noise=0.3, seed=seed)
    speller = train(glides, states=2, words=["A"])
    frames = speller.transform(glides.track("CAB", frames=(3, 4)))
    chains = (word for length in (1, 2, 3, 4) for word in product("ABC", repeat=length))
    words = WORDS if isinstance(grammar, Dictionary) else chains
    scores = {
        word: score_over_all_cuts(word, frames, speller.models.separate())
        + (ngram_score(word) if isinstance(grammar, LetterNgram) else 0)
        for word in words
        if not speller.unspellable([word])
    }
    network = build_network(grammar, speller.models.units)
    exact = Decoder(speller.models, network).decode(frames)
    beam = BeamDecoder(speller.models, network)
    ranked = beam.best(beam.tiles.log_densities(frames), 4)
    assert exact.letters == max(scores, key=scores.get)
    assert exact.score == pytest.approx(scores[exact.letters], abs=1e-3)
    assert ranked[0].segments == exact.segments
    assert len({hypothesis.letters for hypothesis in ranked}) == 4
    assert [h.score for h in ranked] == sorted((h.score for h in ranked), reverse=True)
    assert all(h.score <= scores[h.letters] + 1e-3 for h in ranked)
    if isinstance(grammar, Dictionary):
        assert [h.letters for h in ranked] == sorted(scores, key=scores.get, reverse=True)[:4]


def test_a_beam_finds_words_in_a_large_dictionary():
    glides = Glides("ABCDEFGH", width=8)
    speller = train(glides, states=5)
    steps = glides.random.integers(1, 8, (12_000, 8)).cumsum(axis=1) % 8
    words = [tuple("ABCDEFGH"[step] for step in row) for row in steps]
    assert len(build_network(Dictionary(words), speller.models.units).model) > 20_000
    tracks = [glides.track(word) for word in words[:5]]
    found = speller.spell(tracks, Dictionary(words), BuiltinEngine(), Workers(1))
    assert [hypothesis.letters for hypothesis in found] == words[:5]


def test_partial_results_grow_letter_by_letter():
    glides = Glides(width=8, noise=0.03)
    speller = train(glides, states=5)
    decoder = BeamDecoder(speller.models, build_network(FreeSpelling(), speller.models.units))
    search, seen = Search(decoder), []
    for densities in decoder.tiles.log_densities(speller.transform(glides.track("CABA"))):
        search.advance(densities)
        seen.append("".join(search.partial().letters))
    assert list(dict.fromkeys(seen)) == ["C", "CA", "CAB", "CABA"]


def test_ngram_probabilities_sum_to_one_and_follow_the_counts():
    counts = LetterCounts([("A", "B"), ("A", "B"), ("A", "X")], "AB", order=2)
    for history in [(), (BOUNDARY,), ("A",), ("B", "B")]:
        assert sum(counts.probability(history, x) for x in ("A", "B", BOUNDARY)) == pytest.approx(1)
    # B is 2 of 8 known symbols, of 3 kinds; A was followed twice, by 1 kind.
    assert counts.probability(("A",), "B") == pytest.approx((2 + (2 + 3 / 3) / (8 + 3)) / (2 + 1))


def test_a_dictionary_with_nothing_to_spell_is_refused():
    with pytest.raises(FsrError, match=r"No word of the dictionary \(XY\)"):
        build_network(Dictionary([("X", "Y")]), [("A", "B")])
