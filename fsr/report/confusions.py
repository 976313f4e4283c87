"""A confusion matrix, for letters, words or digits."""

import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from fsr.evaluation.metrics import GAP, Confusions
from fsr.report.style import FAINT, INK, ONE_COLUMN, SERIES, TWO_COLUMNS, figure, shorten

_SHADES = LinearSegmentedColormap.from_list("shades", ["white", SERIES[0].colour])
_MOST_SYMBOLS = 40
_MOST_IN_ONE_COLUMN = 26


def draw_confusions(
    confusions: Confusions,
    stem: Path,
    note: str,
    *,
    rows: str = "Signed",
    missing: str = "del.",
    width: float | None = None,
) -> None:
    """Counts, shaded by their share of the row. `missing` heads the column of empty answers."""
    symbols = _most_confused(confusions)
    if len(symbols) < len(confusions.symbols):
        note += f" The {len(symbols)} most confused of {len(confusions.symbols)} are shown."
    meant = [*symbols, GAP] if confusions.insertions else symbols
    read = [*symbols, GAP] if confusions.deletions else symbols
    counts = np.array([[confusions.counts[row, column] for column in read] for row in meant])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if confusions.insertions:  # They have no row total of their own, so use a typical one.
        shares[-1] = np.minimum(counts[-1] / max(counts[:-1].sum() / len(symbols), 1), 1)

    width = width or (ONE_COLUMN if len(read) <= _MOST_IN_ONE_COLUMN else TWO_COLUMNS)
    row_labels = [shorten(symbol) or "ins." for symbol in meant]
    column_labels = [shorten(symbol) or missing for symbol in read]
    words = any(len(symbol) > 2 for symbol in symbols)
    turned = [words or len(label) > 2 for label in column_labels]
    left, below = (0.28 + 0.06 * max(map(len, labels)) for labels in (row_labels, column_labels))
    step = min((width - left) / len(read), 0.32)
    digits = max(len(str(counts.max())), 2)
    size = min(8.0, 72 * step / (0.5 * digits + 0.3))

    with figure(stem, width, step * len(meant) + below, note) as canvas:
        axes = canvas.subplots()
        norm = PowerNorm(0.5, 0, 1)  # Rare errors stay visible beside the diagonal.
        axes.pcolormesh(shares, cmap=_SHADES, norm=norm, edgecolors=FAINT, linewidth=0.3)
        for row, column in zip(*np.nonzero(counts), strict=True):
            colour = "white" if shares[row, column] > 0.3 else INK
            place: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
            axes.text(column + 0.5, row + 0.5, counts[row, column], size=size, c=colour, **place)
        if GAP in meant:
            axes.axhline(len(symbols), color=INK, linewidth=0.6)
        if GAP in read:
            axes.axvline(len(symbols), color=INK, linewidth=0.6)
        axes.set_xticks(np.arange(len(read)) + 0.5, column_labels)
        axes.set_yticks(np.arange(len(meant)) + 0.5, row_labels)
        axes.tick_params(length=0, pad=2, labelsize=min(8.0, 60 * step))
        for tick, turn in zip(axes.xaxis.get_major_ticks(), turned, strict=True):
            tick.label1.set(rotation=90 if turn else 0, va="top" if turn else "baseline")
            tick.set_pad(2 if turn else 9)
        axes.spines[:].set_visible(False)
        axes.set(xlabel="Recognised", ylabel=rows, ylim=(len(meant), 0), aspect="equal")


def _most_confused(confusions: Confusions) -> list[str]:
    errors = dict.fromkeys([*confusions.symbols, GAP], 0)
    for (meant, read), count in confusions.counts.items():
        if meant != read:
            errors[meant] += count
            errors[read] += count
    worst = sorted(confusions.symbols, key=lambda symbol: -errors[symbol])[:_MOST_SYMBOLS]
    return sorted(worst, key=alphabetically)


def alphabetically(symbol: str) -> str:
    """A letter with a mark follows its plain form. Unicode does not decompose Ł."""
    return unicodedata.normalize("NFD", symbol).replace("Ł", "L\N{COMBINING SHORT SOLIDUS OVERLAY}")
