"""Viterbi decoding of a whole network without pruning, as HVite does it.

Edges with the same model and the same target share one copy of that model, since only the best
path into it can win. A cell is one state of one copy. Cells lie state after state, so all arcs
that advance by as many states lead equally far, and one vector loop moves the whole network on.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.jit import kernel
from fsr.hmm.aligned import LINE, aligned_empty, padded
from fsr.hmm.engine import Hypothesis, Segment
from fsr.hmm.gaussians import MixtureTiles
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.hmm.network import IMPOSSIBLE, LOG_ZERO, Network
from fsr.hmm.sequences import bounds_of

Indices = NDArray[np.uint32]

_DENSITIES_AT_ONCE = 2**19
# Computing a few densities twice costs less than looking up each cell's.
_MOST_REPEATS = 1.1
# The search is compiled for each number of steps. Filled up to this, B1, B2 and B3 share one.
_FEWEST_STEPS = 4


class _Graph(NamedTuple):
    """The network's E edges and J nodes, and C copies of models."""

    source: Indices
    weight: Floats
    copy: Indices
    """(E,)"""
    target: Indices
    """(C,)"""
    start: Doubles
    final: Doubles


class _Cells(NamedTuple):
    """Rows of C cells: the entry's, then N emitting ones, with impossible ones around them."""

    size: int
    entry: int
    """The first cell of the entry's row."""
    origins: tuple[int, ...]
    """For each step, the cell from which it leads into the first emitting cell."""
    arcs: Floats
    """(steps, N × C): the log probability of each step into each emitting cell."""
    leaving: Indices
    """The first cell of each row that has an arc to the exit."""
    exits: Floats
    """(those rows, C) log probabilities."""


class _Search(NamedTuple):
    """Room for the search, which uses it for one sequence after another."""

    scores: Doubles
    """(2, cells): of the best path into each cell, at even and at odd frames."""
    entries: Ints
    """(2, cells): the frame at which that path entered the model."""
    emissions: Floats
    """(N × C,)"""
    nodes: Doubles
    """(T + 1, J): the score of the best path to each node, before each frame."""
    arrived_by: Ints
    """(T + 1, J): the copy that it came through."""
    entered_at: Ints


class ExactDecoder:
    """Finds the best path exactly. Time and memory grow with the whole network's size."""

    def __init__(self, models: ModelSet, network: Network) -> None:
        numbers: dict[tuple[int, int], int] = {}
        pairs = zip(network.model.tolist(), network.target.tolist(), strict=True)
        copy = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], np.uint32)
        model, target = np.array([*numbers], np.uint32).T.copy()
        source = network.source.astype(np.uint32)
        self._graph = _Graph(source, network.weight, copy, target, network.start, network.final)
        self._cells = _lay_out(log_probabilities(models.transitions)[model].transpose(1, 2, 0))
        self._units = [models.units[number] for number in model.tolist()]

        mixtures = models.gaussians[model].T.ravel()
        used, columns = np.unique(mixtures, return_inverse=True)
        if len(mixtures) <= _MOST_REPEATS * len(used):
            used, columns = mixtures, columns[:0]
        self._tiles, self._columns = MixtureTiles(models, used), columns.astype(np.uint32)
        self._frames_at_once = _DENSITIES_AT_ONCE // len(used)

    def decode(self, sequences: Sequence[Floats]) -> list[Hypothesis]:
        lengths, cells = list(map(len, sequences)), (2, self._cells.size)
        history = max(lengths, default=0) + 1, len(self._graph.start)
        search = _Search(
            aligned_empty(cells, np.float64),
            aligned_empty(cells, np.int32),
            aligned_empty(self._cells.arcs.shape[1:]),
            np.empty(history),
            *np.empty((2, *history), np.int32),
        )
        size = max(1, self._frames_at_once * len(lengths) // (sum(lengths) + 1))
        pieces = (sequences[first : first + size] for first in range(0, len(sequences), size))
        return [path for piece in pieces for path in self._decode_together(piece, search)]

    def _decode_together(
        self, sequences: Sequence[Floats], search: _Search
    ) -> Iterator[Hypothesis]:
        densities = self._tiles.log_densities(np.concatenate(sequences))
        bounds, totals = bounds_of(sequences), np.empty(len(sequences))
        entered = np.full(len(densities), -1, np.int32)
        network = self._columns, self._graph, self._cells
        _viterbi(densities, bounds, *network, search, totals, entered)
        found = np.flatnonzero(entered >= 0)
        starts, units = found.tolist(), map(self._units.__getitem__, entered[found].tolist())
        spans, parts = pairwise(bounds.tolist()), pairwise(found.searchsorted(bounds).tolist())
        for (first, end), (low, high), total in zip(spans, parts, totals.tolist(), strict=True):
            segments = [
                Segment(next(units), start - first, stop - first)
                for start, stop in pairwise([*starts[low:high], end])
            ]
            yield Hypothesis(tuple(segments), total) if segments else Hypothesis()


def _lay_out(arcs: Floats) -> _Cells:
    """From (N + 2, N + 2, C) log probabilities."""
    is_used, copies = arcs.max(axis=2) > IMPOSSIBLE, arcs.shape[2]
    sources, targets = np.nonzero(is_used[:, :-1])
    # The longest step comes first, since a tie goes to the lowest-numbered state.
    steps = sorted(set((targets - sources).tolist()), reverse=True)
    steps += [0] * (_FEWEST_STEPS - len(steps))
    above, below = max(*steps, 1) - 1, -min(*steps, 0)
    rows = np.pad(arcs, ((above, below), (0, 0), (0, 0)), constant_values=LOG_ZERO)
    states, leaving = np.arange(1, len(arcs) - 1), np.flatnonzero(is_used[:, -1])
    return _Cells(
        LINE * ceil(len(rows) * copies / LINE),
        above * copies,
        tuple((above + 1 - step) * copies for step in steps),
        padded(np.array([rows[above + states - step, states].ravel() for step in steps]), 1, 1),
        ((above + leaving) * copies).astype(np.uint32),
        np.ascontiguousarray(arcs[leaving, -1]),
    )


@kernel
def _viterbi(
    densities: Floats,
    bounds: Ints,
    columns: Indices,
    graph: _Graph,
    cells: _Cells,
    search: _Search,
    totals: Doubles,
    entered: Ints,
) -> None:
    """Write each sequence's best score into `totals`, and each copy on that path into `entered`,
    at the frame where it starts. `columns` are the emitting cells' densities, unless in order.
    """
    for sequence in range(len(totals)):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for cell in range(cells.size):
            search.scores[0, cell] = search.scores[1, cell] = LOG_ZERO
        for node in range(len(graph.start)):
            search.nodes[0, node] = graph.start[node]
        for frame in range(length):
            _enter(frame, graph, cells, search)
            emissions = densities[first + frame]
            for cell in range(len(columns)):
                search.emissions[cell] = emissions[columns[cell]]
            emissions = search.emissions if len(columns) else emissions
            _advance(frame, emissions, len(graph.target), cells, search)
            _leave(frame, graph, cells, search)
        totals[sequence] = _trace_back(length, graph, search, entered[first:])


@kernel
def _enter(frame: int, graph: _Graph, cells: _Cells, search: _Search) -> None:
    scores, old = search.scores, frame & 1
    for copy in range(len(graph.target)):
        # Unsigned indices spare the test for counting from the end.
        cell = np.uint64(cells.entry + copy)
        scores[old, cell], search.entries[old, cell] = LOG_ZERO, frame
    for edge in range(len(graph.source)):
        cell = np.uint64(cells.entry + graph.copy[edge])
        score = search.nodes[frame, graph.source[edge]] + graph.weight[edge]
        scores[old, cell] = score if score > scores[old, cell] else scores[old, cell]


@kernel
def _advance(frame: int, emissions: Floats, copies: int, cells: _Cells, search: _Search) -> None:
    scores, entries, old = search.scores, search.entries, frame & 1
    for cell in range(cells.arcs.shape[1]):
        best, entry = LOG_ZERO, entries[old, np.uint64(cells.origins[0] + cell)]
        for step in range(len(cells.origins)):
            origin = np.uint64(cells.origins[step] + cell)
            score, its_entry = scores[old, origin] + cells.arcs[step, cell], entries[old, origin]
            entry = its_entry if score > best else entry
            best = score if score > best else best
        place = np.uint64(cells.entry + copies + cell)
        scores[1 - old, place], entries[1 - old, place] = best + emissions[cell], entry


@kernel
def _leave(frame: int, graph: _Graph, cells: _Cells, search: _Search) -> None:
    nodes, after = search.nodes, frame + 1
    for node in range(nodes.shape[1]):
        nodes[after, node] = LOG_ZERO
    for row in range(len(cells.leaving)):
        for copy in range(len(graph.target)):
            node, cell = graph.target[copy], np.uint64(cells.leaving[row] + copy)
            score = search.scores[after & 1, cell] + cells.exits[row, copy]
            if score > nodes[after, node]:
                nodes[after, node], search.arrived_by[after, node] = score, copy
                search.entered_at[after, node] = search.entries[after & 1, cell]


@kernel
def _trace_back(frame: int, graph: _Graph, search: _Search, entered: Ints) -> float:
    total, node = LOG_ZERO, 0
    for last in range(len(graph.final)):
        if search.nodes[frame, last] + graph.final[last] > total:
            total, node = search.nodes[frame, last] + graph.final[last], last
    while frame > 0 and total > IMPOSSIBLE:
        copy, frame = search.arrived_by[frame, node], search.entered_at[frame, node]
        entered[frame], best = copy, LOG_ZERO
        for edge in range(len(graph.source)):
            if graph.copy[edge] == copy:
                score = search.nodes[frame, graph.source[edge]] + graph.weight[edge]
                if score > best:
                    best, node = score, graph.source[edge]
    return total
