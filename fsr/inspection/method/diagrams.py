"""The figures of models: the topologies and both networks (Figures 4 to 6).

They are drawn in inches, a column wide, and centred in a wider figure.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, Patch, Rectangle

from fsr.htk.templates import prototype
from fsr.report.style import GREY, INK, ONE_COLUMN, figure, shorten
from fsr.text.letters import Letters, format_label, transitions_of

EXAMPLE_STATES = 4
BLOCKS_A_WORD = 5

_FILL = "#dbe6f1"
_LINE = 0.7
_STATE_RADIUS = 0.115
_BLOCK_HEIGHT = 0.2

Point = tuple[float, float]


def arcs_of(topology: str, edge_skips: bool) -> list[tuple[int, int]]:
    """From state to state, where 0 is the entry.

    >>> arcs_of("B2", edge_skips=False)[:4]
    [(0, 1), (1, 1), (1, 2), (2, 2)]
    """
    transitions = prototype(topology, EXAMPLE_STATES, 1, edge_skips).transitions
    return [(int(source), int(target)) for source, target in np.argwhere(transitions)]


def draw_topologies(
    topologies: Sequence[str], edge_skips: bool, stem: Path, width: float, note: str
) -> None:
    arcs = {topology: arcs_of(topology, edge_skips) for topology in topologies}
    # Skips hang below their row, the longer the lower.
    heights = [0.46 + 0.13 * max(b - a for a, b in arcs[name]) for name in topologies]
    with _sheet(stem, width, sum(heights), note) as axes:
        for topology, top in zip(topologies, np.cumsum([0, *heights]), strict=False):
            y = top + 0.36
            _text(axes, (0.2, y), topology)
            places = [(x, y) for x in np.linspace(0.55, ONE_COLUMN - 0.15, EXAMPLE_STATES + 2)]
            states = [
                _state(axes, place, str(number))
                if 0 < number <= EXAMPLE_STATES
                else _node(axes, place)
                for number, place in enumerate(places)
            ]
            for source, target in arcs[topology]:
                if source == target:
                    _loop(axes, places[source])
                else:
                    bend = 0.0 if target - source == 1 else 0.45
                    ends = states[source], states[target]
                    _arrow(axes, places[source], places[target], *ends, bend=bend)


def draw_free_network(transitions: Sequence[Letters], stem: Path, width: float, note: str) -> None:
    """`transitions` are those between two or three letters, which become the corners."""
    letters = sorted({letter for transition in transitions for letter in transition})
    base = 2.05 if len(letters) == 3 else 0.4
    corners = np.array([(0.35, base), (ONE_COLUMN - 0.35, base), (ONE_COLUMN / 2, 0.2)])
    places = dict(zip(letters, corners, strict=False))
    with _sheet(stem, width, base + 0.4, note) as axes:
        hubs = {letter: _state(axes, (x, y), letter, "white") for letter, (x, y) in places.items()}
        for first, second in transitions:
            start, end = places[first], places[second]
            along = (end - start) / np.linalg.norm(end - start)
            # The two directions of a pair pass on opposite sides.
            x, y = (start + end) / 2 + (0.32, 0.17) * along[::-1] * (1, -1)
            block = _block(axes, (x, y), format_label((first, second)), 0.4)
            _arrow(axes, tuple(start), (x, y), hubs[first], block)
            _arrow(axes, (x, y), tuple(end), block, hubs[second])


def draw_dictionary_network(
    words: Sequence[Letters], others: int, stem: Path, width: float, note: str
) -> None:
    """One chain for each of `words`, and a mention of the `others`."""
    step, left, right = 0.42, 0.36, ONE_COLUMN - 0.36
    levels = 0.32 + step * np.arange(len(words) + bool(others))
    middle = float(levels.mean())
    start, end = (0.1, middle), (ONE_COLUMN - 0.1, middle)
    with _sheet(stem, width, levels[-1] + 0.2, note) as axes:
        rail: dict[str, Any] = {"color": INK, "linewidth": _LINE, "capstyle": "projecting"}
        axes.vlines([left, right], levels[0], levels[-1], **rail)
        _arrow(axes, start, (left, middle), _node(axes, start), None)
        _arrow(axes, (right, middle), end, None, _node(axes, end))
        for word, y in zip(words, levels, strict=False):
            labels = [format_label(unit) for unit in transitions_of(word)]
            if len(labels) > BLOCKS_A_WORD:
                labels[BLOCKS_A_WORD - 2 : -1] = ["…"]
            pitch = (right - left - 0.14) / BLOCKS_A_WORD
            offsets = pitch * (np.arange(len(labels)) - (len(labels) - 1) / 2)
            _chain(axes, (left, y), (right, y), ONE_COLUMN / 2 + offsets, labels)
            _text(axes, (ONE_COLUMN / 2, y - 0.18), shorten(format_label(word), 24), 7.5, GREY)
        if others:
            axes.hlines(levels[-1], left, right, color=INK, linewidth=_LINE, linestyle=(0, (3, 3)))
            _text(axes, (ONE_COLUMN / 2, levels[-1] - 0.09), f"{others:,} more", 7.5, GREY)


def _chain(axes: Axes, start: Point, end: Point, xs: np.ndarray, labels: Sequence[str]) -> None:
    last: Patch | None = None
    for x, label in zip(xs, labels, strict=True):
        block = _block(axes, (x, start[1]), label, 0.35)
        _arrow(axes, start, (x, start[1]), last, block)
        start, last = (x, start[1]), block
    _arrow(axes, start, end, last, None)


@contextmanager
def _sheet(stem: Path, width: float, height: float, note: str) -> Iterator[Axes]:
    """Axes whose unit is about an inch, with y pointing down."""
    with figure(stem, width, height, note) as canvas:
        axes = canvas.subplots()
        yield axes
        axes.set(xlim=(0, ONE_COLUMN), ylim=(height, 0), aspect="equal")
        axes.set_axis_off()


def _state(axes: Axes, place: Point, label: str, fill: str = _FILL) -> Patch:
    _fitted_text(axes, place, label, 2 * _STATE_RADIUS)
    return axes.add_patch(Circle(place, _STATE_RADIUS, fc=fill, ec=INK, lw=_LINE))


def _node(axes: Axes, place: Point) -> Patch:
    return axes.add_patch(Circle(place, 0.045, fc="white", ec=INK, lw=_LINE))


def _block(axes: Axes, place: Point, label: str, width: float) -> Patch:
    _fitted_text(axes, place, label, width)
    corner = place[0] - width / 2, place[1] - _BLOCK_HEIGHT / 2
    return axes.add_patch(Rectangle(corner, width, _BLOCK_HEIGHT, fc=_FILL, ec=INK, lw=_LINE))


def _loop(axes: Axes, centre: Point) -> None:
    across, up = 0.6 * _STATE_RADIUS, 0.8 * _STATE_RADIUS
    start, end = ((centre[0] + side * across, centre[1] - up) for side in (-1, 1))
    _arrow(axes, start, end, None, None, bend=-2.6)


def _arrow(
    axes: Axes,
    start: Point,
    end: Point,
    source: Patch | None,
    target: Patch | None,
    bend: float = 0.0,
) -> None:
    """From the edge of `source` to that of `target`. A positive `bend` sags."""
    arrow = FancyArrowPatch(
        start,
        end,
        patchA=source,
        patchB=target,
        shrinkA=0,
        shrinkB=0,
        connectionstyle=f"arc3,rad={bend}",
        arrowstyle="-|>,head_length=3.2,head_width=1.3",
        color=INK,
        linewidth=_LINE,
    )
    axes.add_patch(arrow)


def _fitted_text(axes: Axes, place: Point, label: str, inches: float) -> None:
    text = shorten(label, 13)
    _text(axes, place, text, min(9, 72 * inches / (0.75 * len(text))))


def _text(axes: Axes, place: Point, text: str, size: float = 9, colour: str = INK) -> None:
    axes.text(*place, text, size=size, color=colour, ha="center", va="center_baseline")
