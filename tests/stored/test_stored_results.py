"""Results of each kind, as released versions wrote them from made-up features."""

from pathlib import Path

import numpy as np
import pandas
import pytest

import fsr

RECORDS = sorted(Path(__file__).parent.glob("*/other-results/*.json"))


def test_each_kind_is_stored():
    kinds = {type(fsr.load(record).sheet).__name__ for record in RECORDS}
    assert kinds == {"Ablation", "CrossValidation", "LearningCurve", "Sweep", "UnseenSigners"}


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.stem)
def test_a_stored_result_gives_the_rates_that_it_gave(record):
    then = pandas.read_csv(record.with_suffix(".csv"), index_col=0)
    then = then.drop(columns=["note", "corpus"], errors="ignore").select_dtypes("number")
    now = fsr.load(record).frame()[then.columns].astype(float)
    assert then.size and list(now.index) == list(then.index)
    np.testing.assert_allclose(now, then)
