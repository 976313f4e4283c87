from statistics import fmean, pstdev

import pytest

from fsr.evaluation import published
from fsr.evaluation.predictions import Metric, Prediction, Predictions
from fsr.evaluation.results import Vocabulary
from fsr.evaluation.sweep import Curve


def sheet(**right_of_ten):
    return Predictions(
        tuple(
            Prediction(f"{signer}/{take}", signer, ("P", "O"), ("P", "O") if take < right else ())
            for signer, right in right_of_ten.items()
            for take in range(10)
        )
    )


TEST = {2: sheet(a=10, b=2), 3: sheet(a=7, b=7), 4: sheet(a=1, b=9), 5: sheet(a=7, b=7)}


def outcome(choice):
    return choice.states, choice.predictions.rate(Metric.WORDS).value


def test_the_papers_choice_is_the_best_on_the_test_set_with_the_fewest_states():
    assert outcome(Curve(Vocabulary.DICTIONARY, "B2", TEST, {}).choices[0]) == ((3,), 70)


def test_the_fair_choice_follows_dev_and_is_scored_on_test():
    dev = {states: sheet(c=9 if states == 4 else 5) for states in TEST}
    assert outcome(Curve(Vocabulary.DICTIONARY, "B2", TEST, dev).choices[1]) == ((4,), 50)


def test_without_dev_each_signer_gets_the_best_count_of_the_others():
    states, rate = outcome(Curve(Vocabulary.DICTIONARY, "B2", TEST, {}).choices[1])
    assert (states, rate) == ((4, 2), pytest.approx(15))


@pytest.mark.parametrize("number", range(2, 7))
def test_published_values_give_the_published_means_and_deviations(number):
    for values in getattr(published, f"TABLE{number}").systems.values():
        summary = (fmean(values[:3]), pstdev(values[:3]))[: len(values) - 3]
        assert values[3:] == pytest.approx(summary, abs=0.14)
