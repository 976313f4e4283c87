import math
import re
from itertools import combinations, pairwise, product
from random import Random

import numpy as np
import pytest
from scipy.stats import norm

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.alignment import best_path
from fsr.hmm.beam import BeamDecoder, Search
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.decoder import ExactDecoder
from fsr.hmm.gaussians import MixtureTiles
from fsr.hmm.grammar import Dictionary, FreeSpelling, LetterNgram, can_spell
from fsr.hmm.models import log_probabilities
from fsr.hmm.network import IMPOSSIBLE, build_network
from fsr.text.letters import merge_transitions, transitions_of
from fsr.text.ngram import count_histories
from tests.glides import Glides, ready_recipe

WORDS = [tuple(word) for word in ("A", "AB", "ABC", "ABA", "CAB", "BCAB")]


def train(glides, states, words=None):
    examples = glides.examples() + glides.examples(words or [])
    recipe = ready_recipe().vary(topology="B1", states=states)
    return recipe.fit(examples, Workers(1))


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


def witten_bell(words, history, symbol):
    """By the definition, for the alphabet ABC. Words stand between ^ and $."""
    shorter = witten_bell(words, history[1:], symbol) if history else 1 / 4
    text = " ".join(f"^{''.join(word)}$" for word in words)
    followers = re.findall(f"(?={re.escape(history)}([ABC$]))", text)
    kinds = len(set(followers))
    return (
        (followers.count(symbol) + kinds * shorter) / (len(followers) + kinds) if kinds else shorter
    )


def ngram_score(word, words=WORDS, order=3):
    padded = f"^{''.join(word)}$"
    runs = (padded[max(0, end - order) : end] for end in range(2, len(padded) + 1))
    return 2 * sum(math.log(witten_bell(words, run[:-1], run[-1])) for run in runs)


@pytest.mark.parametrize("grammar", [FreeSpelling(), Dictionary(WORDS), LetterNgram(WORDS, 3, 2)])
@pytest.mark.parametrize("seed", range(2))
def test_both_searches_agree_with_brute_force(grammar, seed):
    glides = Glides(noise=0.3, seed=seed)
    model = train(glides, states=2, words=["A"])
    frames = model.transform(glides.track("CAB", frames=(3, 4)))
    chains = (word for length in (1, 2, 3, 4) for word in product("ABC", repeat=length))
    words = WORDS if isinstance(grammar, Dictionary) else chains
    scores = {
        word: score_over_all_cuts(word, frames, model.hmms.separate())
        + (ngram_score(word) if isinstance(grammar, LetterNgram) else 0)
        for word in words
        if not model.unspellable([word])
    }
    network = build_network(grammar, model.hmms.units)
    (exact,) = ExactDecoder(model.hmms, network).decode([frames])
    beam = BeamDecoder(model.topology, network)
    ranked = beam.best(MixtureTiles(model.hmms).log_densities(frames), 4)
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
    model = train(glides, states=5)
    steps = glides.random.integers(1, 8, (12_000, 8)).cumsum(axis=1) % 8
    words = [tuple("ABCDEFGH"[step] for step in row) for row in steps]
    assert len(build_network(Dictionary(words), model.hmms.units).model) > 20_000
    tracks = [glides.track(word) for word in words[:5]]
    found = model.best_paths(tracks, Dictionary(words), BuiltinEngine(), Workers(1))
    assert [hypothesis.letters for hypothesis in found] == words[:5]


def test_partial_results_grow_letter_by_letter():
    glides = Glides(width=8, noise=0.03)
    model = train(glides, states=5)
    decoder = BeamDecoder(model.topology, build_network(FreeSpelling(), model.hmms.units))
    search, seen = Search(decoder), []
    for densities in model.score(glides.track("CABA")):
        search.advance(densities)
        seen.append("".join(search.partial().letters))
    assert list(dict.fromkeys(seen)) == ["C", "CA", "CAB", "CABA"]


def test_ngram_probabilities_sum_to_one_and_follow_the_counts():
    probabilities, following, _ = count_histories(
        [("A", "B"), ("A", "B"), ("A", "X")], "AB", order=2
    )
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    # B is 2 of 8 known symbols, of 3 kinds; A was followed twice, by 1 kind.
    assert probabilities[following[0, 0], 1] == pytest.approx((2 + (2 + 3 / 3) / (8 + 3)) / (2 + 1))


def spellings(network, units, most_edges):
    """The weight of each word that some complete path of so many edges spells."""
    paths = [((), j, weight) for j, weight in enumerate(network.start) if weight > IMPOSSIBLE]
    found = []
    for _ in range(most_edges):
        paths = [
            ((*chain, units[network.model[e]]), network.target[e], weight + network.weight[e])
            for chain, node, weight in paths
            for e in np.flatnonzero(network.source == node)
        ]
        found += [(merge_transitions(c), w + network.final[j]) for c, j, w in paths]
    complete = [(word, weight) for word, weight in found if weight > IMPOSSIBLE]
    assert len(dict(complete)) == len(complete)
    return dict(complete)


@pytest.mark.parametrize("seed", range(20))
def test_networks_hold_each_spellable_word_once_with_its_weight(seed):
    random = Random(seed)
    every_unit = [*product("ABC", repeat=2), *product("ABC")]
    units = sorted({("A", "B"), ("C", "A"), *random.sample(every_unit, random.randint(0, 12))})
    words = [
        ("A", "B"),
        *(tuple(random.choices("AABCX", k=random.randint(0, 6))) for _ in range(seed)),
    ]
    chains = [word for length in range(1, 7) for word in product("ABC", repeat=length)]
    spellable = [word for word in chains if can_spell(word, set(units))]
    order = 1 + seed % 5
    for grammar, expected in {
        FreeSpelling(): dict.fromkeys(spellable, 0),
        Dictionary(words): {word: 0 for word in spellable if word in words},
        LetterNgram(words, order, 2): {w: ngram_score(w, words, order) for w in spellable},
    }.items():
        network = build_network(grammar, units)
        assert spellings(network, units, 5) == pytest.approx(expected, abs=1e-4)
        assert (np.diff(network.source) >= 0).all()
        assert {*network.source, *network.target} == set(range(len(network.start)))


def test_a_dictionary_with_nothing_to_spell_is_refused():
    with pytest.raises(FsrError, match=r"No word of the dictionary \(XY\)"):
        build_network(Dictionary([("X", "Y")]), [("A", "B")])


@pytest.mark.parametrize("units", ["transitions", "letters"])
def test_a_sequence_is_decoded_the_same_alone_and_among_others(units):
    glides = Glides("ABCD")
    model = ready_recipe().vary(states=3, units=units).fit(glides.examples(), Workers(1))
    network = build_network(LetterNgram([tuple("ABCA"), tuple("DAB")]), model.hmms.units)
    short, long = (model.transform(glides.track(word)) for word in ("DB", "ABCADCB"))
    sequences = [long[:0], long, short[:2], short[:0], short, long[:0]]
    together = ExactDecoder(model.hmms, network).decode(sequences)
    alone = map(
        BeamDecoder(model.topology, network).decode,
        map(MixtureTiles(model.hmms).log_densities, sequences),
    )
    assert [path.segments for path in together] == [path.segments for path in alone]
    assert [number for number, path in enumerate(together) if path.letters] == [1, 4]
