"""Which scores a spelling passes through, whatever made those scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fsr.core.arrays import Floats, Ints
from fsr.hmm.grammar import SILENCE, FreeSpelling, Grammar, LetterNgram
from fsr.hmm.network import Network, build_network
from fsr.text.letters import Letters


@dataclass(frozen=True, eq=False)
class Topology:
    """M units of N states. Each state reads one column of a frame's log scores."""

    units: tuple[Letters, ...]
    columns: Ints
    """(M, N)"""
    transitions: Floats
    """(M, N + 2, N + 2) weights, from the entry to the exit."""
    insertion_penalty: float = 0.0

    @cached_property
    def lengths(self) -> Ints:
        """(M,): each unit's own number of states."""
        return self.transitions[:, 1:-1].any(axis=2).sum(axis=1, dtype=np.int32)

    @property
    def longest_step_back(self) -> int:
        """The most states by which any arc leads backwards."""
        sources, targets = np.nonzero(self.transitions[:, :-1].any(axis=0))
        return int((sources - targets).max(initial=0))

    @cached_property
    def letter_columns(self) -> dict[str, list[int]]:
        """The columns that show each letter. Silence and the moves between show none."""
        shown: dict[str, set[int]] = defaultdict(set)
        for unit, columns, length in zip(self.units, self.columns, self.lengths, strict=True):
            own = columns[:length].tolist()
            for letter, part in zip(unit or [""], (own[:1], own[-1:]), strict=False):
                shown[letter].update(part if len(unit) == 2 else own)
        silent = shown.pop("", set())
        return {letter: sorted(columns - silent) for letter, columns in shown.items()}

    def network(self, grammar: Grammar) -> Network:
        return build_network(grammar, self.units, self.insertion_penalty)


class CtcTopology(Topology):
    """Connectionist temporal classification: a column for each letter, and one for the blank.

    The units are the letters, the blanks after a word, and the letters again as repeats. Blanks
    may come before any letter, and must come before a repeat.
    """

    @classmethod
    def of(cls, alphabet: Sequence[str], blank: int, insertion_penalty: float = 0.0) -> Self:
        """The letters' columns are in the order of `alphabet`, around the column `blank`."""
        count, letters = len(alphabet), [(letter,) for letter in alphabet]
        own = np.delete(np.arange(count + 1), blank)
        columns = np.column_stack([np.full(2 * count + 1, blank), [*own, blank, *own]])
        transitions = np.zeros((len(columns), 4, 4), np.float32)
        transitions[:, [0, 1, 1, 2, 2], [1, 1, 2, 2, 3]] = 1
        transitions[: count + 1, 0, 2] = 1
        units = (*letters, SILENCE, *letters)
        return cls(units, columns.astype(np.int32), transitions, insertion_penalty)

    def network(self, grammar: Grammar) -> Network:
        # In an n-gram, as in a dictionary, each node knows the letter that led to it.
        grammar = LetterNgram((), 2, 0) if isinstance(grammar, FreeSpelling) else grammar
        silence = self.units.index(SILENCE)
        network = build_network(grammar, self.units[: silence + 1], self.insertion_penalty)
        last, spells = np.full(len(network.start), -1), network.model != silence
        last[network.target[spells]] = network.model[spells]
        repeats = (last[network.source] == network.model).astype(np.int32)
        return replace(network, model=network.model + repeats * (silence + 1))
