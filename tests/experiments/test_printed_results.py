"""What a table's task prints, and where the paper's own figures may stand."""

import json
import re
from pathlib import Path

import pytest

from fsr.evaluation.published import LIKE_THE_PAPER
from fsr.experiments.provenance import provenance_of
from fsr.synthetic import synthetic_corpus, varied_corpus

POLISH = {"letters": "APN", "words": ["PAN", "PAP"], "named": True}


def texts(folder):
    kinds = (".md", ".tex", ".html", ".txt", ".csv")
    return "".join(f.read_text("utf-8") for f in folder.iterdir() if f.suffix in kinds)


def test_a_task_prints_its_tables_says_each_thing_once_and_ends_with_three_files(fsr, make_corpus):
    make_corpus(test=["I", "II", "IV"])
    said, files = fsr("reproduce-table4 --corpus corpus").out.split("Files to open:")
    assert "Unseen signers" in said and "Paired tests" not in said
    assert said.count("Brackets hold 95% intervals.") == 1
    named = list(map(Path, re.findall(r"(?m)^  (\S+)", files)))
    assert [one.name for one in named] == ["table4.md", "table4.pdf", "table4-hypotheses.csv"]
    assert all(one.is_file() for one in named)
    assert "Paired tests" in fsr("compare --system results/table4-hypotheses.csv").out


def test_published_figures_stand_beside_depth_features_of_the_paper_s_words(
    fsr, make_corpus, read, tmp_path
):
    make_corpus(**POLISH)
    assert "measured on the authors' recordings" in fsr("reproduce-table4 --corpus corpus").out
    details = {(row["system"], row["person"]): row for row in read("table4-details.csv")}
    cell = details["B2", "II"]
    assert (cell["published"], cell["published_on"]) == ("67.4", "the authors' recordings")

    saved = tmp_path / "results/table4.json"
    record = json.loads(saved.read_bytes())
    del record[LIKE_THE_PAPER]  # As 0.3.0 wrote it.
    saved.write_text(json.dumps(record))
    assert fsr("redraw results").status == 0
    assert "67.4" in (tmp_path / "results/table4-extras.tex").read_text("utf-8")


def test_no_published_figure_is_printed_or_written_for_other_data(fsr, make_corpus, read, tmp_path):
    make_corpus(test=["I", "II", "IV"], **POLISH | {"named": False})
    printed = "".join(
        fsr(task, "--corpus corpus").out for task in ("reproduce-all", "reproduce-table5")
    )
    assert "Timing" in printed and "State search" in printed
    assert not re.search("(?i)published in|authors", printed + texts(tmp_path / "results"))
    assert {row["published"] for row in read("table4-details.csv")} == {""}


def test_a_paper_can_input_the_extras_even_if_there_are_none(fsr, make_corpus, tmp_path):
    make_corpus()
    fsr("reproduce-table4 --corpus corpus --recipe B2")
    assert (tmp_path / "results/table4-b2-extras.tex").read_text("utf-8").startswith("% No further")


@pytest.mark.parametrize(
    ("corpus", "landmarks", "is_alike"),
    [
        (synthetic_corpus, False, True),
        (synthetic_corpus, True, False),
        (varied_corpus, False, False),
    ],
)
def test_only_depth_of_the_paper_s_words_is_like_the_paper(corpus, landmarks, is_alike):
    run = provenance_of(corpus(quick=True, landmarks=landmarks), (), {})
    assert run[LIKE_THE_PAPER] is is_alike


@pytest.mark.parametrize(
    ("change", "camera"),
    [({"letters": "APNQ"}, ""), ({"words": ["NAP", "ANA"]}, ""), ({}, "camera.preset = 'kinect1'")],
)
def test_other_letters_words_or_cameras_are_not(fsr, make_corpus, change, camera):
    with (make_corpus(**POLISH | change).folder / "corpus.toml").open("a") as description:
        description.write(f"\n{camera}")
    fsr("features --corpus corpus --out exported")
    done = fsr("reproduce-table4 --corpus exported --recipe B2")
    assert done.status == 0 and "Published" not in done.out
