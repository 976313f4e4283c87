"""What a search remembers of its past, and the best paths read back from that."""

import heapq
from collections.abc import Sequence
from itertools import count as counter
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Ints
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.grammar import SILENCE
from fsr.hmm.network import IMPOSSIBLE, Network
from fsr.text.letters import Letters


class Exits(NamedTuple):
    """The edges that some path leaves after one frame."""

    edges: Ints
    entries: Ints
    """The frame at which the best such path entered the edge."""
    scores: Doubles


class Trellis:
    """Each frame's exits."""

    def __init__(self, network: Network, units: Sequence[Letters]) -> None:
        self._network, self._units = network, units
        self._exits: list[Exits] = []

    def __len__(self) -> int:
        return len(self._exits)

    def append(self, exits: Exits) -> None:
        self._exits.append(exits)

    def path_into(self, edge: int, frame: int) -> tuple[Segment, ...]:
        """The best path from the start that enters `edge` at `frame`."""
        segments = []
        while frame > 0:
            exits = self._exits[frame - 1]
            best = int(self._scores_into(edge, exits).argmax())
            edge, start = int(exits.edges[best]), int(exits.entries[best])
            segments.append(self._segment(edge, start, frame))
            frame = start
        return tuple(reversed(segments))

    def best(self, count: int, frames: int) -> list[Hypothesis]:
        """Up to `count` complete paths over the first `frames`, the likeliest first. No two spell
        the same word.

        Paths grow backwards from the last frame. An exit's score already holds the best way to
        reach it, so a part of a path knows the score of its best completion.
        """
        if not frames:
            return []
        queue: list[tuple[float, int, int, tuple[Segment, ...]]] = []
        newest_first = counter(0, -1)
        # A path through silence may spell the same as one without it.
        branches = count + (SILENCE in self._units)

        def extend(end: int, totals: Doubles, rest: tuple[Segment, ...]) -> None:
            exits = self._exits[end - 1]
            for index in np.argsort(-totals, kind="stable")[:branches][::-1]:
                if totals[index] > IMPOSSIBLE:
                    edge = int(exits.edges[index])
                    path = (self._segment(edge, int(exits.entries[index]), end), *rest)
                    heapq.heappush(queue, (-float(totals[index]), next(newest_first), edge, path))

        last = self._exits[frames - 1]
        extend(frames, last.scores + self._network.final[self._network.target[last.edges]], ())
        found: dict[Letters, Hypothesis] = {}
        while queue and len(found) < count:
            cost, _, edge, path = heapq.heappop(queue)
            if (start := path[0].start) == 0:
                whole = Hypothesis(path, -cost)
                found.setdefault(whole.letters, whole)
            else:
                scores = self._scores_into(edge, self._exits[start - 1])
                extend(start, scores - scores.max() - cost, path)
        return list(found.values())

    def _scores_into(self, edge: int, exits: Exits) -> Doubles:
        leads_there = self._network.target[exits.edges] == self._network.source[edge]
        return np.where(leads_there, exits.scores, -np.inf)

    def _segment(self, edge: int, start: int, end: int) -> Segment:
        return Segment(self._units[self._network.model[edge]], start, end)
