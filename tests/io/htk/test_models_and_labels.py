import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core.errors import FsrError
from fsr.io.htk.labels import Label, read_labels
from fsr.io.htk.model_parser import parse_model_file
from fsr.io.htk.models import format_models, plain_models, read_models
from tests.hmm.htk.parity_case import FIXTURES

TERSE = """~o <VecSize> 2<nullD><USER> ~h "AB" <BeginHMM><NumStates> 3
<State> 2<Mean> 2 0.5 -1 <Variance> 2 1 1<TransP> 3  0 1 0  0 0.25 0.75  0 0 0<EndHMM>"""


def parse_models(text, origin):
    return plain_models(parse_model_file(text.encode(), origin), origin)


def test_keywords_may_abut_in_any_case_and_gconst_is_optional():
    model = parse_models(TERSE, "terse")["AB"]
    assert model.means.tolist() == [[0.5, -1]]
    assert model.gconsts[0] == pytest.approx(3.675754)
    assert model.transitions[1].tolist() == [0, 0.25, 0.75]


def test_models_survive_a_round_trip_exactly():
    models = read_models(FIXTURES / "B1.mmf")
    again = parse_models(format_models(models), "again")
    assert list(again) == ["AB", "AC", "BA", "BC", "CA", "CB"]
    for name, model in models.items():
        for part in ("means", "variances", "gconsts", "transitions"):
            assert (getattr(again[name], part) == getattr(model, part)).all()


@given(st.integers(0, len(TERSE) - 1))
def test_a_truncated_model_is_refused(length):
    with pytest.raises(FsrError, match="cut cannot be read as HTK models"):
        parse_models(TERSE[:length], "cut")


def test_labels_are_read_and_a_cut_file_is_refused(tmp_path):
    path = tmp_path / "result.mlf"
    text = '#!MLF!#\n"data/r0.rec"\n0 333333 AB -1.5 ABC\n.\n'
    path.write_text(text)
    assert read_labels(path) == {"r0": [Label(0, 333333, "AB", -1.5)]}
    path.write_text(text[:-2])
    with pytest.raises(FsrError, match="cut short"):
        read_labels(path)
