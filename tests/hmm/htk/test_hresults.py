import re
import subprocess
from collections import Counter

import numpy as np

from fsr.core.workers import Workers
from fsr.evaluation.hresults import count_as_hresults
from fsr.hmm.grammar import FreeSpelling
from fsr.hmm.htk.engine import HtkEngine
from tests.engines import needs_htk
from tests.glides import Glides, ready_recipe
from tests.hmm.htk.settings_case import FIXTURES

ROWS = [line.split(",") for line in (FIXTURES / "hresults.csv").read_text().splitlines()]


def test_each_answer_gets_the_counts_that_hresults_printed():
    for reference, hypothesis, *counts in ROWS:
        ours = count_as_hresults([(tuple(reference), tuple(hypothesis))])
        assert ours == tuple(map(int, counts)), (reference, hypothesis)


def test_answers_are_pooled_and_may_come_counted():
    answers = [("PAN", "PAN")] * 3 + [("PO", "SPOT"), ("PO", "")]
    counts = count_as_hresults(answers)
    assert counts == count_as_hresults(Counter(answers)) == (11, 2, 0, 2)
    assert (counts.correct, counts.accuracy) == (1100 / 13, 900 / 13)


@needs_htk
def test_a_kept_folder_s_hresults_line_prints_our_counts(tmp_path):
    glides = Glides(["A", "Ł", "SZ"])
    model = ready_recipe().fit(glides.examples(), Workers(1))
    shown = [("A", "Ł", "SZ"), ("SZ", "A"), ("Ł", "A", "Ł", "A")]
    tracks = [np.empty((0, 4), np.float32), glides.track("AŁ")[:2], *map(glides.track, shown)]
    words = [("A", "Ł"), ("A", "Ł"), shown[0], ("7", "A"), ("Ł", "A")]
    engine = HtkEngine(tmp_path).with_references([(f"take {n}", w) for n, w in enumerate(words)])
    with Workers(2) as workers:
        read = model.with_engine(engine).decode(tracks, FreeSpelling(), workers)
    printed = subprocess.check_output(["sh", "commands.sh"], cwd=tmp_path / "decode-1", text=True)
    theirs = re.search(r"WORD:.*H=(\d+), D=(\d+), S=(\d+), I=(\d+)", printed).groups()
    assert (
        count_as_hresults(zip(words, read, strict=True)) == tuple(map(int, theirs)) == (6, 4, 1, 2)
    )
    assert "r4\ttake 4" in (tmp_path / "decode-1/recordings.txt").read_text()
    assert list(tmp_path.glob("decode-1/batch-2/data/r4.htk"))
