"""The figures of models: the topologies and both networks (Figures 4 to 6).

They are drawn in inches, a column wide, and centred in a wider figure.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, Patch, Rectangle

from fsr.hmm.htk.templates import prototype
from fsr.inspection.method.views import spread
from fsr.report.labels import shorten
from fsr.report.style import GREY, INK, ONE_COLUMN, Picture, figure
from fsr.text.letters import Letters, format_label, transitions_of

EXAMPLE_STATES = 4
BLOCKS_A_WORD = 5

_MOST_WORDS = 5
_FILL = "#dbe6f1"
_LINE = 0.7
_HEAD = "-|>,head_length=3.2,head_width=1.3"
_STATE_RADIUS = 0.115
_BLOCK_HEIGHT = 0.2

Point = tuple[float, float]
Stop = tuple[Point, Patch | None]
"""Where an arrow aims, and the shape about that point at whose edge it ends."""


def arcs_of(topology: str, edge_skips: bool) -> list[tuple[int, int]]:
    """From state to state, where 0 is the entry.

    >>> arcs_of("B2", edge_skips=False)[:4]
    [(0, 1), (1, 1), (1, 2), (2, 2)]
    """
    transitions = prototype(topology, EXAMPLE_STATES, 1, edge_skips).transitions
    return [(int(source), int(target)) for source, target in np.argwhere(transitions)]


def draw_topologies(topologies: Sequence[str], edge_skips: bool, picture: Picture) -> None:
    arcs = {topology: arcs_of(topology, edge_skips) for topology in topologies}
    # Skips hang below their row, the longer the lower.
    heights = [0.46 + 0.13 * max(b - a for a, b in arcs[name]) for name in topologies]
    with _sheet(picture, sum(heights)) as axes:
        for topology, top in zip(topologies, np.cumsum([0, *heights]), strict=False):
            y = top + 0.36
            _text(axes, (0.2, y), topology)
            places = [(x, y) for x in np.linspace(0.55, ONE_COLUMN - 0.15, EXAMPLE_STATES + 2)]
            emitting = [_state(axes, places[n], str(n)) for n in range(1, EXAMPLE_STATES + 1)]
            states = [_node(axes, places[0]), *emitting, _node(axes, places[-1])]
            for source, target in arcs[topology]:
                if source == target:
                    x, shoulder = places[source][0], y - 0.8 * _STATE_RADIUS
                    start, end = ((x + side * _STATE_RADIUS, shoulder) for side in (-0.6, 0.6))
                    _arrows(axes, (start, None), (end, None), bend=-2.6)
                else:
                    bend = 0.0 if target - source == 1 else 0.45
                    _arrows(axes, states[source], states[target], bend=bend)


def draw_free_network(transitions: Sequence[Letters], picture: Picture) -> None:
    """`transitions` are those between two or three letters, which become the corners."""
    letters = sorted({letter for transition in transitions for letter in transition})
    base = 2.05 if len(letters) == 3 else 0.4
    corners = np.array([(0.35, base), (ONE_COLUMN - 0.35, base), (ONE_COLUMN / 2, 0.2)])
    places = dict(zip(letters, corners, strict=False))
    with _sheet(picture, base + 0.4) as axes:
        hubs = {letter: _state(axes, (x, y), letter, "white") for letter, (x, y) in places.items()}
        for first, second in transitions:
            start, end = places[first], places[second]
            along = (end - start) / np.linalg.norm(end - start)
            # The two directions of a pair pass on opposite sides.
            x, y = (start + end) / 2 + (0.32, 0.17) * along[::-1] * (1, -1)
            block = _block(axes, (x, y), format_label((first, second)), 0.4)
            _arrows(axes, hubs[first], block, hubs[second])


def draw_dictionary_network(words: Sequence[Letters], others: int, picture: Picture) -> None:
    """One chain for each of `words`, and a mention of the `others`."""
    step, left, right = 0.42, 0.36, ONE_COLUMN - 0.36
    levels = 0.32 + step * np.arange(len(words) + bool(others))
    middle = float(levels.mean())
    with _sheet(picture, levels[-1] + 0.2) as axes:
        axes.vlines([left, right], *levels[[0, -1]], color=INK, lw=_LINE, capstyle="projecting")
        _arrows(axes, _node(axes, (0.1, middle)), ((left, middle), None))
        _arrows(axes, ((right, middle), None), _node(axes, (ONE_COLUMN - 0.1, middle)))
        for word, y in zip(words, levels, strict=False):
            labels = [format_label(unit) for unit in transitions_of(word)]
            if len(labels) > BLOCKS_A_WORD:
                labels[BLOCKS_A_WORD - 2 : -1] = ["…"]
            pitch = (right - left - 0.14) / BLOCKS_A_WORD
            xs = ONE_COLUMN / 2 + pitch * (np.arange(len(labels)) - (len(labels) - 1) / 2)
            blocks = [_block(axes, (x, y), text, 0.35) for x, text in zip(xs, labels, strict=True)]
            _arrows(axes, ((left, y), None), *blocks, ((right, y), None))
            _text(axes, (ONE_COLUMN / 2, y - 0.18), shorten(format_label(word), 24), 7.5, GREY)
        if others:
            axes.hlines(levels[-1], left, right, color=INK, linewidth=_LINE, linestyle=(0, (3, 3)))
            _text(axes, (ONE_COLUMN / 2, levels[-1] - 0.09), f"{others:,} more", 7.5, GREY)


@contextmanager
def _sheet(picture: Picture, height: float) -> Iterator[Axes]:
    """Axes whose unit is about an inch, with y pointing down."""
    with figure(picture, height) as canvas:
        axes = canvas.subplots()
        yield axes
        axes.set(xlim=(0, ONE_COLUMN), ylim=(height, 0), aspect="equal")
        axes.set_axis_off()


def _state(axes: Axes, place: Point, label: str, fill: str = _FILL) -> Stop:
    _fitted_text(axes, place, label, 2 * _STATE_RADIUS)
    return place, axes.add_patch(Circle(place, _STATE_RADIUS, fc=fill, ec=INK, lw=_LINE))


def _node(axes: Axes, place: Point) -> Stop:
    return place, axes.add_patch(Circle(place, 0.045, fc="white", ec=INK, lw=_LINE))


def _block(axes: Axes, place: Point, label: str, width: float) -> Stop:
    _fitted_text(axes, place, label, width)
    box = Rectangle((place[0] - width / 2, place[1] - _BLOCK_HEIGHT / 2), width, _BLOCK_HEIGHT)
    box.set(facecolor=_FILL, edgecolor=INK, linewidth=_LINE)
    return place, axes.add_patch(box)


def _arrows(axes: Axes, *stops: Stop, bend: float = 0.0) -> None:
    """From each stop to the next. A positive `bend` sags."""
    for (start, source), (end, target) in pairwise(stops):
        arrow = FancyArrowPatch(start, end, patchA=source, patchB=target, shrinkA=0, shrinkB=0)
        arrow.set(arrowstyle=_HEAD, connectionstyle=f"arc3,rad={bend}", color=INK, linewidth=_LINE)
        axes.add_patch(arrow)


def _fitted_text(axes: Axes, place: Point, label: str, inches: float) -> None:
    text = shorten(label, 13)
    _text(axes, place, text, min(9, 72 * inches / (0.75 * len(text))))


def _text(axes: Axes, place: Point, text: str, size: float = 9, colour: str = INK) -> None:
    axes.text(*place, text, size=size, color=colour, ha="center", va="center_baseline")


def connected_transitions(transitions: Collection[Letters]) -> list[Letters]:
    """Those among three letters that many of `transitions` join.

    >>> connected_transitions({("A", "B"), ("A", "C"), ("A", "D"), ("D", "B"), ("A", "A")})
    [('A', 'B'), ('A', 'D'), ('D', 'B')]
    """
    pairs = sorted(pair for pair in transitions if len(set(pair)) == 2)
    if not pairs:
        return []

    def among(third: str) -> list[Letters]:
        return [pair for pair in pairs if set(pair) <= {*pairs[0], third}]

    return max(map(among, sorted({letter for pair in pairs for letter in pair})), key=len)


def varied_words(words: Sequence[Letters]) -> list[Letters]:
    """A few words of as many lengths as there are, the shortest first."""
    lengths = spread(sorted(set(map(len, words))), _MOST_WORDS)
    varied = [next(word for word in words if len(word) == length) for length in lengths]
    others = [word for word in words[: 2 * _MOST_WORDS] if word not in varied]
    return sorted([*varied, *others][:_MOST_WORDS], key=len)
