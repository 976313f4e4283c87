import pytest

from fsr.evaluation.results import Answer, Metric, Scoresheet, contrast_systems


def sheet_of(*rows):
    return Scoresheet(
        tuple(
            Answer(str(number), signer, tuple(reference), tuple(hypothesis))
            for number, (signer, reference, hypothesis) in enumerate(rows)
        )
    )


def test_the_rate_is_a_mean_over_recordings_then_signers_and_is_neither_pooled_nor_capped():
    sheet = sheet_of(("I", "PO", "NATO"), ("I", "NCBIR", "NCBIR"), ("II", "MOPS", "MOSPS"))
    assert sheet.by_signer["I"].rate(Metric.LETTERS).value == 25
    assert sheet.rate(Metric.LETTERS).value == 50
    assert sheet.deviation(Metric.LETTERS) == 25
    assert sheet.rate(Metric.WORDS).value == 25


def test_an_empty_answer_is_a_wrong_word_with_every_letter_deleted():
    sheet = sheet_of(("I", "PAN", ""), ("I", "PAN", "PAN"))
    assert sheet.rate(Metric.LETTERS).value == sheet.rate(Metric.WORDS).value == 50
    assert sheet.confusions(Metric.LETTERS).deletions == 3
    assert sheet.confusions(Metric.WORDS).counts == {("PAN", ""): 1, ("PAN", "PAN"): 1}


def test_systems_are_tested_in_pairs_or_against_a_baseline():
    right, wrong = (sheet_of(*[("I", "PO", read)] * 6) for read in ("PO", "RP"))
    sheets = {"B1": right, "B2": right, "B3": wrong}
    same, better, _ = contrast_systems(sheets, Metric.WORDS)
    assert (same.difference.points, same.adjusted_p) == (0, 1)
    assert (better.first, better.second) == ("B1", "B3")
    assert better.difference.points == pytest.approx(100)
    assert better.adjusted_p == pytest.approx(3 * 2 / 2**6, abs=0.01)
    against_best = contrast_systems(sheets, Metric.WORDS, "B2")
    assert [(one.first, one.second) for one in against_best] == [("B1", "B2"), ("B3", "B2")]


def test_answers_to_different_recordings_cannot_be_paired():
    with pytest.raises(ValueError, match="same samples"):
        sheet_of(("I", "PO", "PO")).against(sheet_of(), Metric.WORDS)
