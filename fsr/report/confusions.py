"""A confusion matrix, for letters, words or digits."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure

from fsr.core.arrays import Ints
from fsr.evaluation.metrics import GAP, Confusions
from fsr.report.labels import alphabetically, shorten_apart
from fsr.report.style import FAINT, INK, ONE_COLUMN, TWO_COLUMNS, Picture, figure, ink, series
from fsr.text.letters import SPACE

_SCALE = 0.5  # Inches below the matrix.
_MOST_SYMBOLS = 40
_MOST_IN_ONE_COLUMN = 26
_OTHER = "\0"
"""Stands for all symbols that are not shown."""


def draw_confusions(
    confusions: Confusions, picture: Picture, *, rows: str = "Signed", missing: str = "del."
) -> Figure:
    """Counts, shaded by their share of the row. `missing` heads the column of empty answers.

    A `picture` of width 0 takes as many columns as the symbols need.
    """
    ranked, columns = _most_confused_first(confusions), "Recognised"
    symbols = sorted(ranked[:_MOST_SYMBOLS], key=alphabetically)
    if len(symbols) < len(ranked):
        columns += f" (the {len(symbols)} most confused of {len(ranked):,})"
    meant, read, counts = count_grid(confusions, symbols)
    totals = counts.sum(axis=1, keepdims=True).astype(float)
    # The rows below the symbols have no total of their own, so they take a typical one.
    totals[len(symbols) :] = totals[: len(symbols)].mean()
    shares = np.minimum(counts / np.maximum(totals, 1), 1)

    width = picture.width or (ONE_COLUMN if len(read) <= _MOST_IN_ONE_COLUMN else TWO_COLUMNS)
    labels = {**dict(zip(symbols, shorten_apart(symbols), strict=True)), _OTHER: "other"}
    labels[SPACE] = "␣"
    row_labels = [labels.get(symbol, "ins.") for symbol in meant]
    column_labels = [labels.get(symbol, missing) for symbol in read]
    words = any(len(symbol) > 2 for symbol in symbols)
    turned = [words or len(label) > 2 for label in column_labels]
    left, below = (0.28 + 0.06 * max(map(len, some)) for some in (row_labels, column_labels))
    step = min((width - left) / len(read), 0.32)
    digits = max(len(str(counts.max())), 2)
    size = min(8.0, 72 * step / (0.5 * digits + 0.3))

    with figure(replace(picture, width=width), step * len(meant) + below + _SCALE) as canvas:
        axes = canvas.subplots()
        norm = PowerNorm(0.5, 0, 1)  # Rare errors stay visible beside the diagonal.
        shades = LinearSegmentedColormap.from_list("shades", ["white", next(series()).colour])
        mesh = axes.pcolormesh(shares, cmap=shades, norm=norm, edgecolors=FAINT, linewidth=0.3)
        _add_scale(canvas, mesh, axes)
        for row, column in zip(*np.nonzero(counts), strict=True):
            colour = "white" if np.mean(shades(norm(shares[row, column]))[:3]) < 0.6 else INK
            place: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
            axes.text(column + 0.5, row + 0.5, counts[row, column], size=size, c=colour, **place)
        if len(meant) > len(symbols):
            axes.axhline(len(symbols), color=ink(), linewidth=0.6)
        if len(read) > len(symbols):
            axes.axvline(len(symbols), color=ink(), linewidth=0.6)
        axes.set_xticks(np.arange(len(read)) + 0.5, column_labels)
        axes.set_yticks(np.arange(len(meant)) + 0.5, row_labels)
        axes.tick_params(length=0, pad=2, labelsize=min(8.0, 60 * step))
        for tick, turn in zip(axes.xaxis.get_major_ticks(), turned, strict=True):
            tick.label1.set(rotation=90 if turn else 0, va="top" if turn else "baseline")
            tick.set_pad(2 if turn else 9)
        axes.spines[:].set_visible(False)
        axes.set(xlabel=columns, ylabel=rows, ylim=(len(meant), 0), aspect="equal")
        axes.grid(visible=False)
        axes.minorticks_off()
    return canvas


def _add_scale(canvas: Figure, mesh: ScalarMappable, axes: Axes) -> None:
    scale = canvas.colorbar(mesh, ax=axes, location="bottom", shrink=0.6, aspect=30, pad=0.01)
    scale.set_ticks([0, 0.05, 0.25, 0.5, 1], labels=["0", "5", "25", "50", "100"])
    scale.set_label("Share of the row (%)", size="small", labelpad=1)
    scale.outline.set_linewidth(0.3)


def count_grid(confusions: Confusions, symbols: list[str]) -> tuple[list[str], list[str], Ints]:
    """The rows' symbols, the columns', and the counts. A row of `symbols` loses no count."""
    shown = {*symbols, GAP}
    folded: Counter[tuple[str, str]] = Counter()
    for (meant, read), count in confusions.items():
        folded[meant if meant in shown else _OTHER, read if read in shown else _OTHER] += count
    del folded[_OTHER, _OTHER]  # It would mix right answers with wrong ones.
    rows, columns = (
        [*symbols, *(extra for extra in (_OTHER, GAP) if any(p[side] == extra for p in folded))]
        for side in (0, 1)
    )
    return rows, columns, np.array([[folded[row, column] for column in columns] for row in rows])


def _most_confused_first(confusions: Confusions) -> list[str]:
    errors: Counter[str] = Counter()
    for (meant, read), count in confusions.items():
        errors.update(dict.fromkeys((meant, read), count if meant != read else 0))
    return sorted(errors.keys() - {GAP}, key=lambda symbol: (-errors[symbol], symbol))
