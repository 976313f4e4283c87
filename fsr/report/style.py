"""One look for every figure: journal column widths, embedded fonts, and colours for everyone."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.textpath import text_to_path

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically
from fsr.report.labels import FONTS, legible
from fsr.report.latex import as_figure
from fsr.report.tables import one_line

ONE_COLUMN = 3.4
"""Inches: a column of a two-column journal page."""
TWO_COLUMNS = 7.0
DOTS_AN_INCH = 300
FORMATS = ("pdf", "png", "svg", "eps")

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
COLOURS = (
    *("#004488", "#BB5566", "#DDAA33", "#117733", "#88CCEE"),
    *("#882255", "#44AA99", "#999933", "#AA4499", "#777777"),
)
_MARKERS = "os^DvPX<>*p"

_NOTEBOOK_DOTS = 150
_UNSTYLED = {"backend", "backend_fallback", "interactive"}
_NO_LAYOUT: dict[Any, bool] = {"figure.autolayout": False, "figure.constrained_layout.use": False}
# Without a date, the same results give the same bytes.
_UNDATED: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_NOTE_POINTS = 7.5
_NOTE_LINE = 0.125
_LOOK: dict[str, Any] = {
    "font.family": FONTS,
    "font.size": 9,
    "text.color": INK,
    "svg.hashsalt": "fsr",
    "pdf.fonttype": 42,  # Publishers reject the default, Type 3.
    "axes.titlesize": 9,
    "axes.labelsize": 9,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#dcdcdc",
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
class Look:
    """What a user has chosen for all figures."""

    width: float | None = None
    """In inches. None leaves each figure at the width that suits it."""
    style: Any = None
    """A matplotlib style: its name, its file or its keys."""
    formats: tuple[str, ...] = ()
    """Besides PDF and PNG."""

    def keys(self) -> dict[Any, Any]:
        """fsr's look, under whatever the user's matplotlibrc or session and then `style` change."""
        now, usual = matplotlib.rcParams, matplotlib.rcParamsDefault
        theirs = {key: now[key] for key in now if key not in _UNSTYLED and now[key] != usual[key]}
        try:
            with matplotlib.style.context(["default", _LOOK]):
                now.update(theirs)
                matplotlib.style.use(self.style or {})
                keys = {key: now[key] for key in now if key not in _UNSTYLED}
        except (OSError, KeyError, ValueError) as error:
            raise FsrError(
                f"{self.style} is no matplotlib style. Give a .mplstyle file, or a name such as "
                "ggplot or grayscale."
            ) from error
        # Names stay text, and letters that the user's font lacks still print.
        fonts = list(dict.fromkeys([*keys["font.family"], *FONTS]))
        return keys | {"text.usetex": False, "text.parse_math": False, "font.family": fonts}


@dataclass(frozen=True, slots=True)
class Picture:
    """Where a figure is saved, as `stem`.pdf and `stem`.png, and the words that go with it."""

    stem: Path | None
    """None for a figure that is not saved."""
    width: float
    mark: str = ""
    """What must not be parted from it, such as that its data is synthetic. It is set below."""
    caption: str = ""
    """It is saved beside the figure, as text and as a LaTeX float."""
    look: Look = field(default_factory=Look)


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows it even if pyplot was never used."""
        self.savefig(content := io.BytesIO(), format="png", dpi=_NOTEBOOK_DOTS)
        return content.getvalue()


@contextmanager
def figure(picture: Picture, height: float) -> Iterator[Figure]:
    """Yield a figure to draw on, then save it. Sizes are in inches; the layout is constrained."""
    width = picture.width
    with matplotlib.rc_context(picture.look.keys()):
        lines = _wrap(legible(picture.mark), width - 0.08)
        footer = len(lines) * _NOTE_LINE + (0.05 if lines else 0)
        share = footer / (height + footer)
        layout = ConstrainedLayoutEngine(rect=(0, share, 1, 1 - share))
        canvas = _Figure(figsize=(width, height + footer), dpi=DOTS_AN_INCH, layout=layout)
        FigureCanvasAgg(canvas)  # One renderer, so that the PNG reuses the layout's text sizes.
        yield canvas
        for number, line in enumerate(reversed(lines)):
            baseline = (0.05 + number * _NOTE_LINE) / (height + footer)
            canvas.text(0.04 / width, baseline, line, size=_NOTE_POINTS, color=ink(), alpha=0.65)
        # Laid out once, here: with an engine set, each save would draw the figure twice.
        if canvas.axes:
            layout.execute(canvas)
        with matplotlib.rc_context(_NO_LAYOUT):
            canvas.set_layout_engine(None)
        if picture.stem:
            _save(canvas, picture.stem, picture)


def _save(canvas: Figure, stem: Path, picture: Picture) -> None:
    kinds = {"pdf", "png", matplotlib.rcParams["savefig.format"], *picture.look.formats}
    for kind in kinds:
        about = {"Title": one_line(picture.caption or picture.mark), **_UNDATED.get(kind, {})}
        content = io.BytesIO()
        canvas.savefig(content, format=kind, metadata=about if kind in _UNDATED else None)
        write_atomically(Path(f"{stem}.{kind}"), content.getvalue())
    if picture.caption:
        latex = as_figure(stem.name, picture.caption, picture.width > ONE_COLUMN)
        write_atomically(Path(f"{stem}-figure.tex"), latex.encode())
        write_atomically(Path(f"{stem}-caption.txt"), f"{one_line(picture.caption)}\n".encode())


def ink() -> str:
    """The colour of text in the figure that is being drawn."""
    return str(to_hex(matplotlib.rcParams["text.color"]))


def series() -> Iterator[Series]:
    """Endless ways to draw a system, in the style's colours. No two of the first 100 are alike."""
    colours = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", [ink()])
    lines = cycle(["-", "--", "-.", ":"])
    for number in count():
        marker = _MARKERS[number % len(_MARKERS)]
        yield Series(to_hex(colours[number % len(colours)]), marker, next(lines))


def _wrap(note: str, inches: float) -> list[str]:
    font = FontProperties(size=_NOTE_POINTS)
    for characters in range(int(24 * inches), 0, -3):
        lines = textwrap.wrap(note, characters)
        sizes = (text_to_path.get_text_width_height_descent(line, font, False) for line in lines)
        if all(points <= 72 * inches for points, _, _ in sizes):
            break
    return lines
