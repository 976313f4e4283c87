import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from fsr.corpus.records import Corpus, Recording
from fsr.corpus.sources import CloudSource, FeatureSource
from fsr.experiments.provenance import provenance_of
from fsr.frontends.depth.hand.cloud import CELL_COUNT
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.inspection.method import panels
from fsr.inspection.method.diagrams import arcs_of, varied_words
from fsr.inspection.method.section import FIGURE_NAMES, write_method
from fsr.inspection.method.views import letter_specimens, views_at
from fsr.models.settings import Settings
from fsr.report.folder import ResultsFolder
from fsr.report.style import DOTS_AN_INCH, ONE_COLUMN, Look
from fsr.synthetic import spell

# matplotlib warns when a layout collapses or a glyph is missing.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class Plates(CloudSource):
    """A flat hand of each height in centimetres; 0 is a frame without one."""

    fps = 30.0

    def __init__(self, *heights):
        self.heights = heights

    def digest(self):
        return str(self.heights)

    def clouds(self):
        for height in self.heights:
            x, y = np.mgrid[0:0.05:0.003, 0 : height / 100 : 0.003].reshape(2, -1)
            yield np.column_stack([x, y, 0.7 + x / 2]).astype(np.float32)


class Ready(FeatureSource):
    def digest(self):
        return "ready"

    def features(self):
        raise AssertionError("no figure needs them")


def corpus_of(train, test):
    rows = [(split, *row) for split, some in (("train", train), ("test", test)) for row in some]
    recordings = (
        Recording(str(number), "I", tuple(letters), split, source)
        for number, (split, letters, source) in enumerate(rows)
    )
    return Corpus("Our lab", tuple(recordings))


def write(corpus, folder, width=None):
    settings = Settings()
    results = ResultsFolder(folder, provenance_of(corpus, (), {}), look=Look(width))
    return write_method(corpus, settings, corpus.words("test"), results)


def shown_in(folder, subject):
    return json.loads((folder / f"method-{subject}.json").read_bytes())["shown"]


def test_the_task_draws_all_six_from_depth_frames_and_guards_them(fsr, tmp_path):
    done = fsr("draw-method --quick")
    assert done.status == 0, done.err
    for name in FIGURE_NAMES:
        assert b"/Type3" not in (tmp_path / f"results/{name}.pdf").read_bytes()
        assert b"synthetic" in (tmp_path / f"results/{name}.png").read_bytes()
    assert shown_in(tmp_path / "results", "free-network") == "Models shown: 6 of 30."

    (tmp_path / "results/method-alphabet.json").unlink()
    assert "--overwrite" in fsr("draw-method --quick").err


def test_clouds_and_odd_names_fit_one_column(tmp_path):
    odd = ["$\\bad{", "手話", "W" * 200]
    train = [((a, b), Plates(12, 9)) for a in odd for b in odd if a != b]
    corpus = corpus_of(train, [((*odd * 9, "Ł", "SZ"), Plates(9, 9)), (odd * 9, Plates(9))])
    section = write(replace(corpus, name="<b>$x$ " * 40), tmp_path, ONE_COLUMN)
    assert [picture.stem.name for picture in section.pictures] == list(FIGURE_NAMES)
    for picture in section.pictures:
        assert cv2.imread(f"{picture.stem}.png").shape[1] == ONE_COLUMN * DOTS_AN_INCH
    assert shown_in(tmp_path, "alphabet") == "Signer I. Not shown: Ł."


def test_ready_features_get_the_diagrams_and_a_reason(tmp_path):
    section = write(corpus_of([("AB", Ready())], [("AB", Ready())]), tmp_path)
    assert [picture.stem.name for picture in section.pictures] == list(FIGURE_NAMES[3:])
    assert "segmentation cannot be drawn: the corpus holds ready features" in section.remark


def test_single_letters_make_no_transition_and_no_free_network(tmp_path):
    section = write(corpus_of([("A", Plates(9))], [("B", Plates(12))]), tmp_path)
    assert section.remark.count("cannot be drawn") == 3
    assert len(section.pictures) == 3


def test_a_letter_is_its_middling_take_at_the_end_where_it_is_held():
    takes = [("AB", Plates(0, height, 6, 14, 0)) for height in (20, 10, 7)]
    found = letter_specimens(corpus_of(takes, []), "AB", HandSettings())
    assert [(one.view.number, round(100 * one.view.height)) for one in found.values()] == [
        (1, 10),
        (3, 14),
    ]


def test_a_hand_on_its_way_up_is_no_letter():
    class Raised(Plates):
        def clouds(self):
            for drop, points in zip((0.5, 0.2, 0, 0, 0), super().clouds(), strict=True):
                yield points - np.float32([0, drop, 0])

    found = letter_specimens(corpus_of([("AB", Raised(*[10] * 5))], []), "A", HandSettings())
    assert found["A"].view.number == 2


def test_the_skips_drawn_are_the_prototypes():
    def skips(topology, at_edges=False):
        return [(a, b) for a, b in arcs_of(topology, at_edges) if b - a > 1]

    assert skips("B2") == []
    assert skips("B3") == [(1, 3), (1, 4), (2, 4)]
    assert skips("B1", at_edges=True) == [(0, 2), (1, 3), (2, 4), (3, 5)]


def test_the_dictionary_is_shown_by_words_of_every_length():
    words = [tuple(word) for word in ("AB", "AC", "AD", "AE", "AF", "AG", "BAD", "BADGE")]
    assert ["".join(word) for word in varied_words(words)] == ["AB", "AC", "AD", "BAD", "BADGE"]


def test_the_hand_and_its_cells_are_drawn_the_same_way_up_and_at_one_scale():
    (view,) = views_at(spell("L"), HandSettings(), [0])
    inked = []
    for draw in (panels.draw_hand, panels.draw_cells):
        canvas = Figure(figsize=(1, 1), dpi=200)
        axes = canvas.add_axes((0, 0, 1, 1))
        draw(axes, view, view.size)
        for lines in axes.collections[CELL_COUNT:]:
            lines.remove()
        pixels, _ = FigureCanvasAgg(canvas).print_to_buffer()
        ink = np.frombuffer(pixels, np.uint8).reshape(200, 200, 4)[..., 2] < 200
        inked.append(cv2.dilate(ink.astype(np.uint8), np.ones((5, 5))) > 0)
    hand, cells = inked
    assert (hand & cells).sum() / (hand | cells).sum() > 0.85
    assert (hand & cells[:, ::-1]).sum() / (hand | cells[:, ::-1]).sum() < 0.6
