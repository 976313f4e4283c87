"""A grammar as a graph whose edges are models and whose vertices, the nodes, take no time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats, Ints
from fsr.core.errors import FsrError
from fsr.hmm.grammar import SILENCE, Dictionary, FreeSpelling, Grammar, LetterNgram, speller
from fsr.text.letters import Letters, format_label
from fsr.text.ngram import BOUNDARY, count_histories

LOG_ZERO = -1e10
"""HTK's stand-in for the logarithm of zero."""
IMPOSSIBLE = -5e9
"""Any log probability below this means zero."""


@dataclass(frozen=True, eq=False)
class Network:
    """E edges, sorted by the node that they leave, between J nodes."""

    source: Ints
    target: Ints
    model: Ints
    weight: Floats
    """(E,): the log probability of taking an edge."""
    start: Doubles
    """(J,): the log probability of starting at a node."""
    final: Doubles
    """(J,): the log probability of ending at a node."""


def build_network(grammar: Grammar, units: Sequence[Letters], penalty: float = 0.0) -> Network:
    """The paths of `grammar` that models for `units` can spell.

    Each of HVite's words adds `penalty`: a dictionary's word, a silence, or else each model.
    """
    by_letter = SILENCE in units
    match grammar:
        case FreeSpelling():
            network = (_letter_loop if by_letter else _free_network)(units)
        case Dictionary():
            network = _prefix_tree(grammar.words, units)
        case LetterNgram():
            network = (_letter_ngram_network if by_letter else _ngram_network)(grammar, units)
    opens_word = network.source == 0 if isinstance(grammar, Dictionary) else True
    network = replace(network, weight=network.weight + np.float32(penalty) * opens_word)
    return _between_silences(network, units.index(SILENCE), penalty) if by_letter else network


def _letter_loop(units: Sequence[Letters]) -> Network:
    """A node before the first letter, and one after each."""
    letters = np.array([model for model, unit in enumerate(units) if unit], np.int32)
    source = np.arange(2, dtype=np.int32).repeat(len(letters))
    start, final = np.array([[0, LOG_ZERO], [LOG_ZERO, 0]])
    weight = np.zeros(len(source), np.float32)
    return Network(source, np.ones_like(source), np.tile(letters, 2), weight, start, final)


def _free_network(units: Sequence[Letters]) -> Network:
    """A node for each letter, and two between which lie the letters that are spelled alone."""
    nodes: dict[Letters | str, int] = {}
    ends = [("before", "after") if len(unit) == 1 else (unit[:1], unit[1:]) for unit in units]
    numbers = [[nodes.setdefault(end, len(nodes)) for end in pair] for pair in ends]
    source, target = np.array(numbers, np.int32).T
    start, final = np.full((2, len(nodes)), LOG_ZERO)
    start[source] = final[target] = 0.0
    model = source.argsort(kind="stable").astype(np.int32)
    weight = np.zeros(len(model), np.float32)
    return Network(source[model], target[model], model, weight, start, final)


def _prefix_tree(words: Sequence[Letters], units: Sequence[Letters]) -> Network:
    """Junction 0 is the root, and edge e leads to node e + 1. All words descend together."""
    chains, firsts, lengths = _spellable_chains(words, units)
    if not len(firsts):
        examples = ", ".join(map(format_label, words[:3])) or "it is empty"
        raise FsrError(
            f"No word of the dictionary ({examples}) can be spelled with the trained models. "
            "Check that its letters are those of the training recordings."
        )
    reached = np.zeros(len(firsts), np.int64)
    levels: list[np.ndarray] = []
    for depth in range(lengths.max()):
        going = np.flatnonzero(lengths > depth)
        steps = reached[going] * len(units) + chains[firsts[going] + depth]
        level, edge = np.unique(steps, return_inverse=True)
        reached[going] = 1 + sum(map(len, levels)) + edge
        levels.append(level)
    source, model = np.array(np.divmod(np.concatenate(levels), len(units)), np.int32)
    start, final = np.full((2, len(model) + 1), LOG_ZERO)
    start[0] = final[reached] = 0.0
    target = np.arange(1, len(start), dtype=np.int32)
    return Network(source, target, model, np.zeros(len(model), np.float32), start, final)


def _spellable_chains(
    words: Sequence[Letters], units: Sequence[Letters]
) -> tuple[Ints, Ints, Ints]:
    """All words' models end to end, and where each word that lacks none starts, and its length."""
    models = {unit: model for model, unit in enumerate(units)}
    words = list(filter(None, words))
    needed = chain.from_iterable(map(speller(models), words))
    chains = np.fromiter(map(models.get, needed, repeat(-1)), np.int32)
    letters = np.fromiter(map(len, words), np.int32)
    lengths = letters if SILENCE in models else np.maximum(letters - 1, 1)
    firsts = lengths.cumsum(dtype=np.int32) - lengths
    is_spellable = np.minimum.reduceat(chains, firsts) >= 0
    return chains, firsts[is_spellable], lengths[is_spellable]


def _ngram_network(grammar: LetterNgram, units: Sequence[Letters]) -> Network:
    """A node for each history, and two between which lie the letters that are spelled alone."""
    alphabet = sorted({letter for unit in units for letter in unit})
    probabilities, following, last = count_histories(grammar.words, alphabet, grammar.order)
    weights = grammar.weight * np.log(probabilities)
    # A letter that is spelled alone counts as the transition to it from the boundary.
    models = np.full((len(alphabet) + 1, len(alphabet)), -1, np.int32)
    for model, unit in enumerate(units):
        *first, second = map(alphabet.index, unit)
        models[first[0] if first else BOUNDARY, second] = model
    before, after = following[0, BOUNDARY], len(last)
    openings = following[before, :BOUNDARY]

    may_follow = (models >= 0)[last]
    is_reached = _reachable(np.append(openings, before), following[:, :BOUNDARY], may_follow)
    source, letter = np.nonzero(may_follow & is_reached[:, None])
    target, weight = following[source, letter], weights[source, letter]
    start, final = np.full((2, after + 1), LOG_ZERO)
    start[openings], start[before] = weights[before, :BOUNDARY], 0.0
    alone = source == before
    weight[alone] += weights[target[alone], BOUNDARY]
    target[alone] = after
    final[target] = np.append(weights[:, BOUNDARY], 0.0)[target]

    # HTK refuses a network with nodes that nothing joins.
    is_joined = np.zeros(len(start), np.bool_)
    is_joined[source] = is_joined[target] = True
    number = is_joined.cumsum(dtype=np.int32) - 1
    edges = number[source], number[target], models[last[source], letter], weight.astype(np.float32)
    return Network(*edges, start[is_joined], final[is_joined])


def _letter_ngram_network(grammar: LetterNgram, units: Sequence[Letters]) -> Network:
    """A node for each history."""
    alphabet = sorted(letter for unit in units for letter in unit)
    probabilities, following, _ = count_histories(grammar.words, alphabet, grammar.order)
    weights = grammar.weight * np.log(probabilities)
    before, onward = following[0, BOUNDARY], following[:, :BOUNDARY]
    is_reached = _reachable(np.array([before]), onward, np.ones(onward.shape, np.bool_))
    number, onward = is_reached.cumsum(dtype=np.int32) - 1, onward[is_reached]
    source, letter = np.indices(onward.shape, np.int32).reshape(2, -1)
    models = np.array([units.index((one,)) for one in alphabet], np.int32)
    weight = weights[is_reached, :BOUNDARY].astype(np.float32).ravel()
    start, final = np.full(len(onward), LOG_ZERO), weights[is_reached, BOUNDARY]
    start[number[before]], final[number[before]] = 0.0, LOG_ZERO
    return Network(source, number[onward].ravel(), models[letter], weight, start, final)


def _between_silences(network: Network, silence: int, penalty: float) -> Network:
    """With two more nodes, from and to which silence may open and close any path."""
    starts, finals = (np.flatnonzero(ends > IMPOSSIBLE) for ends in (network.start, network.final))
    before, after = len(network.start), len(network.start) + 1
    source = np.concatenate([network.source, finals, np.full_like(starts, before)], dtype=np.int32)
    target = np.concatenate([network.target, np.full_like(finals, after), starts], dtype=np.int32)
    model = np.pad(network.model, (0, len(finals) + len(starts)), constant_values=silence)
    silent = np.append(network.final[finals], network.start[starts]) + penalty
    weight = np.concatenate([network.weight, silent], dtype=np.float32)
    start, final = np.append(network.start, [0, LOG_ZERO]), np.append(network.final, [LOG_ZERO, 0])
    order = source.argsort(kind="stable")
    return Network(source[order], target[order], model[order], weight[order], start, final)


def _reachable(first: Ints, following: Ints, may_follow: Flags) -> Flags:
    is_reached, newest = np.zeros(len(following), np.bool_), first
    while len(newest):
        is_reached[newest] = True
        onward = following[newest][may_follow[newest]]
        newest = np.unique(onward[~is_reached[onward]])
    return is_reached
