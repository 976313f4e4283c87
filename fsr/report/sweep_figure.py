"""The search over state counts as a figure: two panels, each under a strip of the choices."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fsr.evaluation.results import Vocabulary
from fsr.evaluation.sweep import STATE_COUNTS, Curve, Sweep
from fsr.report.appendices import WHISKERS
from fsr.report.folder import ResultsFolder
from fsr.report.style import FAINT, INK, ONE_COLUMN, SERIES, TWO_COLUMNS, Picture, figure

_ON_TEST: dict[str, Any] = {"marker": "x", "ms": 3.4, "mew": 1, "ls": "none"}
_FAIRLY: dict[str, Any] = {"marker": "o", "ms": 7, "mew": 1, "mfc": "none", "ls": "none"}


def draw_sweep(sweep: Sweep, folder: ResultsFolder) -> Picture:
    stem, width = folder.path / sweep.name.stem, folder.figure_width or TWO_COLUMNS
    narrow = width == ONE_COLUMN
    caption = "Mean test rate by number of states, and the numbers chosen."
    note = f"{caption} {WHISKERS} {folder.source_note}"
    with figure(stem, width, 5.6 if narrow else 3.0, note) as canvas:
        if narrow:
            grid = canvas.subplots(4, height_ratios=[1, 4.4] * 2).reshape(2, 2)
        else:
            grid = canvas.subplots(2, 2, height_ratios=[1, 4.4]).T
        for (strip, plot), vocabulary in zip(grid, Vocabulary, strict=True):
            curves = [curve for curve in sweep.curves if curve.vocabulary is vocabulary]
            _plot_rates(curves, plot)
            _mark_choices(curves, strip)
            strip.set_xlim(plot.get_xlim())
            strip.set_title(vocabulary.phrase.capitalize(), loc="left")
        handles = grid[0, 1].get_legend_handles_labels()[0]
        handles.append(Line2D([], [], c=INK, label="chosen on test", **_ON_TEST))
        if (first := sweep.curves[0]).chosen_fairly:
            handles.append(Line2D([], [], c=INK, label=f"chosen on {first.fair_basis}", **_FAIRLY))
        columns = 2 if narrow else len(handles)
        canvas.legend(handles=handles, loc="outside upper right", ncols=columns, borderaxespad=0.1)
    return Picture(stem, caption)


def _plot_rates(curves: Sequence[Curve], axes: Axes) -> None:
    metric = curves[0].vocabulary.metric
    for curve, look, shift in zip(curves, SERIES, (-0.16, 0, 0.16), strict=False):
        counts = [states + shift for states in curve.test]
        rates = [predictions.rate(metric) for predictions in curve.test.values()]
        values, lows, highs = zip(*((r.value, r.low, r.high) for r in rates), strict=True)
        axes.vlines(counts, lows, highs, color=look.colour, alpha=0.6, linewidth=0.6)
        line: dict[str, Any] = {"marker": look.marker, "ls": look.line, "ms": 3.2, "mew": 0.25}
        axes.plot(counts, values, c=look.colour, mec=INK, label=curve.topology, **line)
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 100 + (100 - low) * 0.025))
    axes.set(xticks=STATE_COUNTS, xlabel="Emitting states", ylabel=metric.title)
    axes.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
    axes.grid(axis="y")


def _mark_choices(curves: Sequence[Curve], axes: Axes) -> None:
    for row, (curve, look) in enumerate(zip(curves, SERIES, strict=False)):
        axes.axhline(row, color=FAINT, linewidth=0.5, zorder=0)
        for choice, mark in zip(curve.choices, (_ON_TEST, _FAIRLY), strict=False):
            counts = sorted(set(choice.states))
            axes.plot(counts, [row] * len(counts), c=look.colour, clip_on=False, **mark)
    axes.set_yticks(range(len(curves)), [curve.topology for curve in curves])
    axes.set(xticks=STATE_COUNTS, ylim=(len(curves) - 0.5, -0.5))
    axes.tick_params(length=0, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x")
