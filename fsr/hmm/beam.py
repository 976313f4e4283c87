"""Frame-by-frame search that follows only a network's most promising edges."""

from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.models import log_probabilities
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO, Network
from fsr.hmm.topology import Topology
from fsr.hmm.trellis import Exits, Trellis

BEAM_WIDTH = 2000
"""Edges that survive each frame. A network with no more than this is searched exactly."""


class _Graph(NamedTuple):
    first_edge: Ints
    """(J + 1,): node j is left by the edges from `first_edge[j]` up to `first_edge[j + 1]`."""
    model: Ints
    weight: Floats
    columns: Ints
    arcs: Floats
    step_back: int


class _Tokens(NamedTuple):
    """The best path into each state of each active edge. Column 0 is the edge's entry."""

    edges: Ints
    scores: Doubles
    entries: Ints
    """The frame at which that path entered the edge."""


class BeamDecoder:
    """A network, prepared once for any number of searches through anybody's frame scores."""

    def __init__(self, topology: Topology, network: Network, width: int = BEAM_WIDTH) -> None:
        self.topology, self.network, self.width = topology, network, width
        self.graph = _Graph(
            network.source.searchsorted(np.arange(len(network.start) + 1)).astype(np.int32),
            network.model,
            network.weight,
            topology.columns,
            log_probabilities(topology.transitions),
            topology.longest_step_back,
        )

    def decode(self, frame_scores: Floats) -> Hypothesis:
        return next(iter(self.best(frame_scores, 1)), Hypothesis())

    def best(self, frame_scores: Floats, count: int) -> list[Hypothesis]:
        """Up to `count` different spellings, the likeliest first."""
        return self.search(frame_scores).best(count, len(frame_scores))

    def search(self, frame_scores: Floats) -> Trellis:
        search = Search(self)
        for frame in frame_scores:
            search.advance(frame)
        return search.trellis


class Search:
    """One sequence's search so far."""

    def __init__(self, decoder: BeamDecoder) -> None:
        self._decoder = decoder
        network, states = decoder.network, decoder.topology.columns.shape[1]
        self.trellis = Trellis(network, decoder.topology.units)
        self._tokens = _Tokens(
            np.empty(0, np.int32), np.empty((0, states + 1)), np.empty((0, states + 1), np.int32)
        )
        self._nodes = np.flatnonzero(network.start > IMPOSSIBLE).astype(np.int32)
        self._node_scores = network.start[self._nodes]
        self._slots = np.full(len(network.model), -1, np.int32)

    def advance(self, frame_scores: Floats) -> None:
        """Take one frame, as the log score of each column."""
        decoder, frame = self._decoder, len(self.trellis)
        tokens = _enter(
            self._tokens, self._nodes, self._node_scores, frame, decoder.graph, self._slots
        )
        peaks = _advance(tokens, frame_scores, decoder.graph)
        kept = np.flatnonzero(peaks > IMPOSSIBLE)
        if len(kept) > decoder.width:
            kept = np.sort(peaks.argpartition(-decoder.width)[-decoder.width :])
        self._tokens = _Tokens._make(part.take(kept, axis=0) for part in tokens)
        exits = _exits(self._tokens, decoder.graph)
        self.trellis.append(exits)
        self._nodes, self._node_scores = decoder.network.target[exits.edges], exits.scores

    def partial(self) -> Hypothesis:
        """The best path so far, which may stop within a transition or a word."""
        edges, scores, entries = self._tokens
        if not len(edges):
            return Hypothesis()
        slot, state = np.unravel_index(scores.argmax(), scores.shape)
        edge, start = int(edges[slot]), int(entries[slot, state])
        unit = self._decoder.topology.units[self._decoder.network.model[edge]]
        before = self.trellis.path_into(edge, start)
        if 2 * state > scores.shape[1]:
            current: tuple[Segment, ...] = (Segment(unit, start, len(self.trellis)),)
        else:  # The transition's second letter is still a guess.
            current = () if before else (Segment(unit[:1], start, len(self.trellis)),)
        return Hypothesis((*before, *current), float(scores[slot, state]))


@kernel
def _enter(
    tokens: _Tokens, nodes: Ints, arrivals: Doubles, frame: int, graph: _Graph, slots: Ints
) -> _Tokens:
    """`tokens` and the edges that leave `nodes`. `slots` is all −1 before and after."""
    first_edge, count, columns = graph.first_edge, len(tokens.edges), tokens.scores.shape[1]
    room = count
    for node in nodes:
        room += first_edge[node + 1] - first_edge[node]
    room = min(room, len(slots))
    edges = np.empty(room, np.int32)
    scores = np.full((room, columns), LOG_ZERO)
    entries = np.full((room, columns), frame, np.int32)
    for slot in range(count):
        edges[slot] = tokens.edges[slot]
        slots[edges[slot]] = slot
        for state in range(1, columns):
            scores[slot, state] = tokens.scores[slot, state]
            entries[slot, state] = tokens.entries[slot, state]
    for index, node in enumerate(nodes):
        for edge in range(first_edge[node], first_edge[node + 1]):
            if slots[edge] < 0:
                slots[edge], edges[count] = count, edge
                count += 1
            slot = slots[edge]
            scores[slot, 0] = max(scores[slot, 0], arrivals[index] + graph.weight[edge])
    for slot in range(count):
        slots[edges[slot]] = -1
    return _Tokens(edges[:count], scores[:count], entries[:count])


@kernel
def _advance(tokens: _Tokens, frame_scores: Floats, graph: _Graph) -> Doubles:
    """Move the tokens on by one frame, in place, and return each edge's best score."""
    edges, scores, entries = tokens
    arcs, columns = graph.arcs, graph.columns
    # From the last state back, only an arc that leads backwards would read a new score.
    before = scores.copy() if graph.step_back else scores
    entered = entries.copy() if graph.step_back else entries
    peaks = np.full(len(edges), LOG_ZERO)
    for slot in range(len(edges)):
        model = graph.model[edges[slot]]
        for state in range(scores.shape[1] - 1, 0, -1):
            best, source = _best_source(before, slot, arcs, model, state, graph.step_back)
            scores[slot, state] = best + frame_scores[columns[model, state - 1]]
            entries[slot, state] = entered[slot, source]
            peaks[slot] = max(peaks[slot], scores[slot, state])
        scores[slot, 0] = LOG_ZERO
    return peaks


@kernel
def _exits(tokens: _Tokens, graph: _Graph) -> Exits:
    edges, scores, entries = tokens
    exits = Exits(np.empty_like(edges), np.empty_like(edges), np.empty(len(edges)))
    count, exit_state = 0, scores.shape[1]
    for slot in range(len(edges)):
        model = graph.model[edges[slot]]
        best, source = _best_source(scores, slot, graph.arcs, model, exit_state, graph.step_back)
        if best > IMPOSSIBLE:
            exits.edges[count], exits.entries[count] = edges[slot], entries[slot, source]
            exits.scores[count] = best
            count += 1
    return Exits(exits.edges[:count], exits.entries[:count], exits.scores[:count])


@kernel
def _best_source(
    scores: Doubles, slot: int, arcs: Floats, model: int, state: int, step_back: int
) -> tuple[float, int]:
    best, best_source = LOG_ZERO, 0
    for source in range(min(state + 1 + step_back, scores.shape[1])):
        score = scores[slot, source] + arcs[model, source, state]
        if score > best:
            best, best_source = score, source
    return best, best_source
