from collections import Counter

import cv2
import matplotlib
import numpy as np
import pytest

from fsr.evaluation.intervals import Rate
from fsr.report.confusions import count_grid, draw_confusions
from fsr.report.labels import shorten_apart
from fsr.report.rates import Panel, draw_ablation, draw_rates
from fsr.report.style import COLOURS, DOTS_AN_INCH, ONE_COLUMN, TWO_COLUMNS, Look, Picture, figure

# matplotlib warns when a layout collapses or a glyph is missing.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RATE = Rate(80, 75, 85)


def inches_wide(stem):
    return cv2.imread(f"{stem}.png").shape[1] / DOTS_AN_INCH


def test_a_figure_is_a_column_wide_vector_file_without_type_3_fonts(tmp_path):
    for name in ("first", "again"):
        with figure(Picture(tmp_path / name, ONE_COLUMN, "Zażółć, synthetic"), 1.5) as canvas:
            canvas.subplots().set_title(r"$\not{maths$")
    pdf = (tmp_path / "first.pdf").read_bytes()
    assert b"/Type3" not in pdf and b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf
    assert pdf == (tmp_path / "again.pdf").read_bytes()
    assert inches_wide(tmp_path / "first") == ONE_COLUMN


def test_the_three_topologies_differ_in_greyscale():
    colours = np.array([[list(bytes.fromhex(colour[1:])) for colour in COLOURS[:3]]], np.uint8)
    assert np.diff(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)[0].astype(int)).min() > 40


def test_ten_systems_stay_distinct():
    panel = Panel("Rate", ["I"], {f"System {number}": [RATE] for number in range(10)})
    dots = [
        bars.lines[0] for bars in draw_rates([panel], Picture(None, ONE_COLUMN)).axes[0].containers
    ]
    assert len({dot.get_marker() for dot in dots}) == len({dot.get_color() for dot in dots}) == 10


def test_the_user_s_own_matplotlib_settings_hold(tmp_path):
    own = {"axes.prop_cycle": "cycler(color=['#ff0000'])", "savefig.format": "svg", "font.size": 7}
    picture = Picture(tmp_path / "rates", ONE_COLUMN, look=Look(style={"axes.labelsize": 12}))
    with matplotlib.rc_context(own):
        (axes,) = draw_rates([Panel("Rate", ["I"], {"B2": [RATE]})], picture).axes
    assert (axes.containers[0].lines[0].get_color(), axes.xaxis.label.get_size()) == ("#ff0000", 12)
    assert "#ff0000" in (tmp_path / "rates.svg").read_text()


def test_a_caption_stands_beside_its_figure_and_only_the_mark_inside(tmp_path):
    picture = Picture(tmp_path / "c", 0, "Synthetic data", "R&D's 100% confusions.")
    canvas = draw_confusions(Counter([("A", "A"), ("A", "B")]), picture)
    assert [text.get_text() for text in canvas.texts] == ["Synthetic data"]
    assert canvas.axes[1].get_xlabel() == "Share of the row (%)"
    assert (tmp_path / "c-caption.txt").read_text() == "R&D's 100% confusions.\n"
    assert r"\caption{R\&D's 100\% confusions.}" in (tmp_path / "c-figure.tex").read_text()


def test_long_and_odd_names_leave_room_for_the_plot(tmp_path):
    names = ["W" * 300, "line\nbreak", "_hidden", "手話"]
    rates = {"B1": [RATE] * 4, "B2": [Rate(100, 98, 100)] * 4}
    draw_rates([Panel("Rate", names, rates)], Picture(tmp_path / "rates", ONE_COLUMN, "W" * 500))
    signers = {name: [70.0] for name in names}
    draw_ablation("Rate", {"FS1": RATE}, signers, Picture(tmp_path / "sets", ONE_COLUMN, "Note"))
    assert inches_wide(tmp_path / "rates") == inches_wide(tmp_path / "sets") == ONE_COLUMN


@pytest.mark.parametrize(
    ("words", "width"), [(1, ONE_COLUMN), (20, ONE_COLUMN), (900, TWO_COLUMNS)]
)
def test_confusions_of_many_words_take_two_columns(tmp_path, words, width):
    pairs = [(f"WORD{number}", f"WORD{number // 2}") for number in range(words)]
    draw_confusions(Counter(pairs), Picture(tmp_path / "words", 0, "Note"))
    assert inches_wide(tmp_path / "words") == width


def test_many_signers_still_fit_a_page(tmp_path):
    panel = Panel("Rate", list(map(str, range(40))), dict.fromkeys(["B1", "B2"], [RATE] * 40))
    draw_rates([panel], Picture(tmp_path / "rates", ONE_COLUMN, "Note"))
    assert cv2.imread(tmp_path / "rates.png").shape[0] < 8.5 * DOTS_AN_INCH


def test_a_note_in_wide_letters_stays_inside_the_figure(tmp_path):
    with figure(Picture(tmp_path / "note", ONE_COLUMN, "WIDE WORDS MMM " * 12), 0.2):
        pass
    image = cv2.imread(tmp_path / "note.png")
    assert image.min() < 128 and image[:, -4:].min() == 255


def test_errors_towards_words_that_are_not_shown_stay_in_their_rows():
    pairs = [("A", "A"), ("A", "X"), ("A", "Y"), ("B", ""), ("X", "B"), ("X", "X"), ("X", "Y")]
    rows, columns, counts = count_grid(Counter(pairs), ["A", "B"])
    assert (rows, columns) == (["A", "B", "\0"], ["A", "B", "\0", ""])
    assert counts.tolist() == [[1, 0, 2, 0], [0, 0, 0, 1], [0, 1, 0, 0]]


def test_long_names_stay_different_when_shortened():
    names = [f"participant_{a}_of_the_spring_study_{b}_right_hand" for a in "12" for b in "34"]
    shown = shorten_apart([*names, "Ola"])
    assert len(set(shown)) == 5 and max(map(len, shown)) <= 20 and shown[-1] == "Ola"


def test_a_hundred_signers_keep_a_line_of_text_each(tmp_path):
    panel = Panel("Rate", list(map(str, range(100))), {"B1": [RATE] * 100})
    draw_rates([panel], Picture(tmp_path / "rates", ONE_COLUMN, "Note"))
    assert cv2.imread(tmp_path / "rates.png").shape[0] > 100 * 8 / 72 * DOTS_AN_INCH


def test_a_space_has_one_row_and_one_column_of_its_own():
    counts = Counter({(" ", " "): 3, (" ", ""): 1, ("A", "A"): 2})
    axes = draw_confusions(counts, Picture(None, 0)).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["␣", "A"]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["␣", "A", "del."]
