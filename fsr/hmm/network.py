"""A grammar as a graph whose edges are models and whose vertices, the junctions, take no time."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from fsr.arrays import Doubles, Floats, Ints
from fsr.errors import FsrError
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.hmm.models import LOG_ZERO
from fsr.hmm.ngram import BOUNDARY, LetterCounts
from fsr.letters import Letters, format_label, transitions_of

# Junctions for a letter that is spelled alone. No letter's own junction is a plain string.
_BEFORE, _AFTER = "before", "after"


@dataclass(frozen=True, eq=False)
class Network:
    """E edges, sorted by the junction that they leave, between J junctions."""

    source: Ints
    target: Ints
    model: Ints
    weight: Floats
    """(E,): the log probability of taking an edge."""
    start: Doubles
    """(J,): the log probability of starting at a junction."""
    final: Doubles
    """(J,): the log probability of ending at a junction."""


def build_network(grammar: Grammar, units: Sequence[Letters]) -> Network:
    """The paths of `grammar` that models for `units` can spell."""
    match grammar:
        case FreeSpelling():
            return _free_network(units)
        case Dictionary():
            return _prefix_tree(grammar.words, units)
        case LetterNgram():
            return _ngram_network(grammar, units)


class _Graph:
    def __init__(self) -> None:
        self.junctions: dict[Hashable, int] = {}
        self.start: dict[Hashable, float] = {}
        self.final: dict[Hashable, float] = {}
        self._edges: list[tuple[int, int, int]] = []
        self._weights: list[float] = []

    def link(self, source: Hashable, target: Hashable, model: int, weight: float = 0.0) -> None:
        number = self.junctions.setdefault
        ends = number(source, len(self.junctions)), number(target, len(self.junctions))
        self._edges.append((*ends, model))
        self._weights.append(weight)

    def network(self) -> Network:
        edges = np.array(self._edges, np.int32)
        order = np.argsort(edges[:, 0], kind="stable")
        source, target, model = np.ascontiguousarray(edges[order].T)
        start, final = (
            np.array([weights.get(junction, LOG_ZERO) for junction in self.junctions])
            for weights in (self.start, self.final)
        )
        weight = np.array(self._weights, np.float32)[order]
        return Network(source, target, model, weight, start, final)


def _free_network(units: Sequence[Letters]) -> Network:
    graph = _Graph()
    for model, unit in enumerate(units):
        source, target = (_BEFORE, _AFTER) if len(unit) == 1 else (unit[:1], unit[1:])
        graph.link(source, target, model)
        graph.start[source] = graph.final[target] = 0.0
    return graph.network()


def _prefix_tree(words: Sequence[Letters], units: Sequence[Letters]) -> Network:
    models = {unit: model for model, unit in enumerate(units)}
    graph = _Graph()
    graph.start[_BEFORE] = 0.0
    for word in words:
        chain = [models.get(unit, -1) for unit in transitions_of(word)]
        if not chain or -1 in chain:
            continue
        reached: Hashable = _BEFORE
        for length, model in enumerate(chain, start=2):
            prefix = word[:length]
            if prefix not in graph.junctions:
                graph.link(reached, prefix, model)
            reached = prefix
        graph.final[reached] = 0.0
    if not graph.final:
        examples = ", ".join(map(format_label, words[:3])) or "it is empty"
        raise FsrError(
            f"No word of the dictionary ({examples}) can be spelled with the trained transitions. "
            "Check that its letters are those of the training recordings."
        )
    return graph.network()


def _ngram_network(grammar: LetterNgram, units: Sequence[Letters]) -> Network:
    alphabet = sorted({letter for unit in units for letter in unit})
    counts = LetterCounts(grammar.words, alphabet, grammar.order)

    def weight(history: Letters, letter: str) -> float:
        return grammar.weight * math.log(counts.probability(history, letter))

    def after(history: Letters, letter: str) -> Letters:
        return counts.longest_known((*history, letter)) or (letter,)

    graph = _Graph()
    graph.start = {after((BOUNDARY,), letter): weight((BOUNDARY,), letter) for letter in alphabet}
    pending = [after((BOUNDARY,), letter) for letter in alphabet]
    seen = set(pending)
    leaving = {a: [(m, unit) for m, unit in enumerate(units) if unit[0] == a] for a in alphabet}
    for history in pending:
        for model, unit in leaving[history[-1]]:
            if len(unit) == 2:
                target = after(history, unit[1])
                graph.link(history, target, model, weight(history, unit[1]))
                graph.final[target] = weight(target, BOUNDARY)
                if target not in seen:
                    seen.add(target)
                    pending.append(target)
    for model, unit in enumerate(units):
        if len(unit) == 1:
            whole = weight((BOUNDARY,), unit[0]) + weight(after((BOUNDARY,), unit[0]), BOUNDARY)
            graph.link(_BEFORE, _AFTER, model, whole)
            graph.start[_BEFORE] = graph.final[_AFTER] = 0.0
    return graph.network()
