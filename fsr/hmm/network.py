"""A grammar as a graph whose edges are models and whose vertices, the nodes, take no time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from fsr.core.arrays import Doubles, Flags, Floats, Ints
from fsr.core.errors import FsrError
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.hmm.models import LOG_ZERO
from fsr.text.letters import Letters, format_label, transitions_of
from fsr.text.ngram import BOUNDARY, count_histories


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


def build_network(grammar: Grammar, units: Sequence[Letters]) -> Network:
    """The paths of `grammar` that models for `units` can spell."""
    match grammar:
        case FreeSpelling():
            return _free_network(units)
        case Dictionary():
            return _prefix_tree(grammar.words, units)
        case LetterNgram():
            return _ngram_network(grammar, units)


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
            f"No word of the dictionary ({examples}) can be spelled with the trained transitions. "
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
    needed = chain.from_iterable(map(transitions_of, words))
    chains = np.fromiter(map(models.get, needed, repeat(-1)), np.int32)
    lengths = np.maximum(np.fromiter(map(len, words), np.int32) - 1, 1)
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


def _reachable(first: Ints, following: Ints, may_follow: Flags) -> Flags:
    is_reached, newest = np.zeros(len(following), np.bool_), first
    while len(newest):
        is_reached[newest] = True
        onward = following[newest][may_follow[newest]]
        newest = np.unique(onward[~is_reached[onward]])
    return is_reached
