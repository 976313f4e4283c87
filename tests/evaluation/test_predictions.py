import pytest

from fsr.evaluation.metrics import count_edits
from fsr.evaluation.predictions import Metric, Prediction, Predictions, contrast_systems


def predictions_of(*rows):
    return Predictions(
        tuple(
            Prediction(str(number), signer, tuple(reference), tuple(hypothesis))
            for number, (signer, reference, hypothesis) in enumerate(rows)
        )
    )


def test_the_rate_is_a_mean_over_recordings_then_signers_and_is_neither_pooled_nor_capped():
    predictions = predictions_of(
        ("I", "PO", "NATO"), ("I", "NCBIR", "NCBIR"), ("II", "MOPS", "MOSPS")
    )
    assert predictions.by_signer["I"].rate(Metric.LETTERS).value == 25
    assert predictions.rate(Metric.LETTERS).value == 50
    assert predictions.deviation(Metric.LETTERS) == 25
    assert predictions.rate(Metric.WORDS).value == 25


def test_an_empty_answer_is_a_wrong_word_with_every_letter_deleted():
    predictions = predictions_of(("I", "PAN", ""), ("I", "PAN", "PAN"))
    assert predictions.rate(Metric.LETTERS).value == predictions.rate(Metric.WORDS).value == 50
    assert count_edits(predictions.confusions(Metric.LETTERS))["deletions"] == 3
    assert predictions.confusions(Metric.WORDS) == {("PAN", ""): 1, ("PAN", "PAN"): 1}


def test_systems_are_tested_in_pairs_or_against_a_baseline():
    right, wrong = (predictions_of(*[("I", "PO", read)] * 6) for read in ("PO", "RP"))
    systems = {"B1": right, "B2": right, "B3": wrong}
    same, better, _ = contrast_systems(systems, Metric.WORDS)
    assert (same.difference.points, same.adjusted_p) == (0, 1)
    assert (better.first, better.second) == ("B1", "B3")
    assert better.difference.points == pytest.approx(100)
    assert better.adjusted_p == pytest.approx(3 * 2 / 2**6, abs=0.01)
    against_best = contrast_systems(systems, Metric.WORDS, "B2")
    assert [(one.first, one.second) for one in against_best] == [("B1", "B2"), ("B3", "B2")]


def test_answers_to_different_recordings_cannot_be_paired():
    with pytest.raises(ValueError, match="same recordings"):
        predictions_of(("I", "PO", "PO")).against(predictions_of(), Metric.WORDS)


def test_letter_accuracy_pools_the_edits_over_all_letters_and_signers():
    predictions = predictions_of(("I", "PO", "NATO"), ("I", "NCBIR", "NCBIR"), ("II", "MOS", "MO"))
    accuracy = predictions.letter_accuracy
    assert accuracy.value == pytest.approx(100 * (1 - 4 / 10))
    assert accuracy.low < accuracy.value < accuracy.high
