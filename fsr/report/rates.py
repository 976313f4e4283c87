"""Figures of rates with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fsr.evaluation.intervals import Rate
from fsr.report.style import GREY, INK, SERIES, Picture, figure, shorten_apart

WHISKERS = "Whiskers are 95% intervals."

_BAND = "#f3f3f3"
_TALLEST = 7.0
"""Inches of rows. Beyond it they move closer together, so that the figure fits a page."""
_LEAST_ROW = 0.115
"""Inches. Rows any closer could not be read, so the figure then outgrows the page."""


@dataclass(frozen=True, slots=True)
class Panel:
    """Rows of rates over one axis: for each system, a rate a row."""

    axis: str
    rows: Sequence[str]
    systems: Mapping[str, Sequence[Rate]]
    title: str = ""


def draw_rates(panels: Sequence[Panel], picture: Picture) -> None:
    """A dot and a whisker for each rate. The panels share their systems."""
    heights = [len(panel.rows) * (0.1 + 0.105 * len(panel.systems)) for panel in panels]
    margins = 0.25 + sum(0.6 if panel.title else 0.42 for panel in panels)
    least = _LEAST_ROW * sum(len(panel.rows) for panel in panels)
    with figure(picture, max(min(sum(heights), _TALLEST), least) + margins) as canvas:
        grid = canvas.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, panel in zip(grid[:, 0], panels, strict=True):
            count = len(panel.systems)
            offsets = (np.arange(count) - (count - 1) / 2) * 0.78 / count
            for (system, rates), offset, look in zip(panel.systems.items(), offsets, cycle(SERIES)):
                _whiskers(axes, rates, offset, look.colour, look.marker, system)
                if sum(heights) <= _TALLEST:
                    _print_values(axes, rates, offset)
            _frame(axes, panel.rows, panel.axis)
            axes.set_title(panel.title, loc="left")
        _legend(canvas, grid[0, 0])


def draw_ablation(
    axis: str, means: Mapping[str, Rate], signers: Mapping[str, Sequence[float]], picture: Picture
) -> None:
    """A row for each feature set: the mean with its interval, among the signers' own rates."""
    with figure(picture, 0.7 + 0.25 * len(means)) as canvas:
        axes = canvas.subplots()
        rows = np.arange(len(means)) + 0.17
        if len(signers) > len(SERIES):
            values = np.concatenate(list(signers.values()))
            axes.plot(values, np.tile(rows, len(signers)), "|", color=GREY, label="Signers")
        elif len(signers) > 1:
            hollow: dict[str, Any] = {"mfc": "none", "mew": 0.8, "ms": 3.3, "clip_on": False}
            names = shorten_apart(list(signers), 10)
            for name, own, look in zip(names, signers.values(), SERIES, strict=False):
                # The space keeps a name that starts with an underscore in the legend.
                axes.plot(own, rows, look.marker, c=look.colour, label=f" {name}", **hollow)
        _whiskers(axes, list(means.values()), -0.15 if len(signers) > 1 else 0, INK, "o", "Mean")
        _frame(axes, list(means), axis)
        _legend(canvas, axes)


def _whiskers(
    axes: Axes, rates: Sequence[Rate], offset: float, colour: str, marker: str, label: str
) -> None:
    values, lows, highs = np.transpose([astuple(rate) for rate in rates])
    rows, reach = np.arange(len(rates)) + offset, [values - lows, highs - values]
    axes.errorbar(
        values, rows, xerr=reach, fmt=marker, c=colour, mec=INK, mew=0.3, label=label, clip_on=False
    )


def _print_values(axes: Axes, rates: Sequence[Rate], offset: float) -> None:
    """In the right margin, level with their dots."""
    place: dict[str, Any] = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points"}
    for row, rate in enumerate(rates):
        value = f"{rate.value:z.1f}".replace("-", "−")
        axes.annotate(value, (1, row + offset), (21, -2.3), ha="right", size=7, **place)


def _frame(axes: Axes, rows: Sequence[str], label: str) -> None:
    low, high = axes.get_xlim()
    axes.set(xlim=(low, min(high, 100 + (100 - low) * 0.015)), ylim=(len(rows) - 0.5, -0.5))
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=_BAND, linewidth=0, zorder=0)
    axes.set_yticks(range(len(rows)), shorten_apart(rows, 28))
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=7, steps=[1, 2, 5, 10])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#d8d8d8")
    axes.set_xlabel(label)


def _legend(canvas: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = len(labels) if sum(len(label) + 8 for label in labels) < 60 else 3
    canvas.legend(handles, labels, loc="outside upper right", ncols=columns, borderaxespad=0.1)
