"""One look for every figure: journal column widths, embedded fonts, and colours for everyone."""

import io
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.textpath import text_to_path

from fsr.core.storage import write_atomically
from fsr.report.tables import one_line

ONE_COLUMN = 3.4
"""Inches: a column of a two-column journal page."""
TWO_COLUMNS = 7.0
DOTS_AN_INCH = 300

INK = "#1a1a1a"
GREY = "#6b6b6b"
FAINT = "#e4e4e4"


@dataclass(frozen=True, slots=True)
class Series:
    """How one system is drawn. Marker and line tell it apart where colour cannot."""

    colour: str
    marker: str
    line: str


# From Paul Tol's high-contrast and muted schemes. The first three also differ in lightness.
SERIES = (
    Series("#004488", "o", "-"),
    Series("#BB5566", "s", "--"),
    Series("#DDAA33", "^", "-."),
    Series("#117733", "D", ":"),
    Series("#88CCEE", "v", "-"),
)

_FONTS = ["STIXGeneral", "DejaVu Sans"]  # Both come with matplotlib.
_NOTE_POINTS = 7.5
_NOTE_LINE = 0.125
_LOOK: dict[str, Any] = {
    "font.family": _FONTS,
    "font.size": 9,
    "text.parse_math": False,  # A dollar sign in a user's name is a dollar sign.
    "text.color": INK,
    "pdf.fonttype": 42,  # Publishers reject the default, Type 3.
    "axes.titlesize": 9,
    "axes.labelsize": 9,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=[series.colour for series in SERIES]),
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}


@dataclass(frozen=True, slots=True)
class Picture:
    """Where a figure is saved, as `stem`.pdf and `stem`.png, and the words that go with it."""

    stem: Path
    width: float
    note: str
    """What data the figure shows. It is set below, in room of its own."""
    caption: str = ""
    """For the page."""


@contextmanager
def figure(picture: Picture, height: float) -> Iterator[Figure]:
    """Yield a figure to draw on, then save it. Sizes are in inches; the layout is constrained."""
    width, note = picture.width, picture.note
    lines = _wrap(_legible(note), width - 0.08)
    footer = len(lines) * _NOTE_LINE + (0.08 if lines else 0)
    with matplotlib.style.context(["default", _LOOK]):
        share = footer / (height + footer)
        layout = ConstrainedLayoutEngine(rect=(0, share, 1, 1 - share))
        canvas = Figure(figsize=(width, height + footer), dpi=DOTS_AN_INCH, layout=layout)
        FigureCanvasAgg(canvas)  # One renderer, so that the PNG reuses the layout's text sizes.
        yield canvas
        for number, line in enumerate(reversed(lines)):
            baseline = (0.05 + number * _NOTE_LINE) / (height + footer)
            canvas.text(0.04 / width, baseline, line, size=_NOTE_POINTS, color=GREY)
        # Laid out once, here: with an engine set, each save would draw the figure twice.
        if canvas.axes:
            layout.execute(canvas)
        canvas.set_layout_engine(None)
        # Without a date, the same results give the same bytes.
        for kind, dates in (("pdf", {"CreationDate": None}), ("png", {})):
            content = io.BytesIO()
            canvas.savefig(content, format=kind, metadata={"Title": one_line(note), **dates})
            write_atomically(Path(f"{picture.stem}.{kind}"), content.getvalue())


def _wrap(note: str, inches: float) -> list[str]:
    font = FontProperties(family=_FONTS, size=_NOTE_POINTS)
    for characters in range(int(24 * inches), 0, -3):
        lines = textwrap.wrap(note, characters)
        sizes = (text_to_path.get_text_width_height_descent(line, font, False) for line in lines)
        if all(points <= 72 * inches for points, _, _ in sizes):
            break
    return lines


def shorten(label: str, most: int = 16) -> str:
    """A user's name as a tick label: one line that leaves room for the plot."""
    line = _legible(label)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"


def shorten_apart(labels: Sequence[str], most: int = 16) -> list[str]:
    """Like `shorten`, but names that differ only in their middles stay different.

    >>> shorten_apart(["participant_01_right_hand", "participant_02_right_hand", "Ola"])
    ['par…pant_01_rig…', 'par…pant_02_rig…', 'Ola']
    """
    lines = [_legible(label) for label in labels]
    plain = [shorten(line, most) for line in lines]
    shown = []
    for line, short in zip(lines, plain, strict=True):
        alike = {other for other, its in zip(lines, plain, strict=True) if its == short}
        if len(alike) == 1:
            shown.append(short)
            continue
        head, room = most // 5, most - most // 5 - 2
        shared = next(n for n in count() if len({other[: n + 1] for other in alike}) > 1)
        start = max(shared - room // 2 - 1, head)
        shown.append(f"{line[:head]}…{line[start : start + room]}…")
    return [
        f"{short} ({number})" if shown.count(short) > 1 else short
        for number, short in enumerate(shown, start=1)
    ]


def alphabetically(symbol: str) -> str:
    """A letter with a mark follows its plain form. Unicode does not decompose Ł."""
    return unicodedata.normalize("NFD", symbol).replace("Ł", "L\N{COMBINING SHORT SOLIDUS OVERLAY}")


def _legible(text: str) -> str:
    """Signs that the fonts lack become code points, which unlike empty boxes can be told apart."""
    return "".join(s if ord(s) in _glyphs() else f"U+{ord(s):04X}" for s in one_line(text))


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(code for font in _FONTS for code in get_font(findfont(font)).get_charmap())
