import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from fsr.htk.export import read_model_set
from hypothesis import given, settings
from hypothesis import strategies as st

from fsr.core.errors import FsrError
from fsr.hmm.htk.names import htk_name
from fsr.io.htk import model_parser
from fsr.io.htk.model_parser import read_model_file
from fsr.io.htk.models import format_models, read_models
from tests.io.htk.model_case import AB, BA, FORMS, MODEL_FILES, OPTIONS, TRANSITIONS, model

in_every_form = pytest.mark.parametrize("form", FORMS)
GAUSSIAN = "<MEAN> 2 1 2 <VARIANCE> 2 1 2"


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="models.mmf"):
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name)

    return write_file


def first_state(name, form):
    return read_model_file(MODEL_FILES / f"{name}.{form}").models["AB"].states[0]


@in_every_form
@pytest.mark.parametrize(
    ("name", "means", "variances"),
    [
        ("tied-low", [[3, 4], [3, 4], [3, 4], [7, 8]], [[1, 2], [7, 8], [5, 6], [7, 8]]),
        ("tied-high", [[1, 2], [7, 8]] * 2, [[1, 2], [7, 8]] * 2),
    ],
)
def test_tied_models_get_the_parts_that_they_share(form, name, means, variances):
    models = read_model_set(MODEL_FILES / f"{name}.{form}")
    assert models.units == (("A", "B"), ("B", "A"))
    assert (models.means.tolist(), models.variances.tolist()) == (means, variances)
    assert models.transitions[:, 2].tolist() == [[0, 0, 0.25, 0.75]] * 2
    np.testing.assert_allclose(models.gconsts, np.log(2 * np.pi * models.variances).sum(1), 1e-6)


@in_every_form
def test_a_tied_part_is_one_object_under_its_name(form):
    file = read_model_file(MODEL_FILES / f"tied-low.{form}")
    ab, ba = (one.states[0].streams[0].gaussians[0] for one in file.models.values())
    assert ab.mean is ba.mean is file.macros["~u"]["Ł"]


@in_every_form
def test_all_else_that_hhed_makes_is_parsed(form):
    (split,) = first_state("mixtures", form).streams
    assert split.weights.tolist() == [0.5, 0.5]
    assert [gaussian.mean[0] for gaussian in split.gaussians] == pytest.approx([1.2, 0.8])

    (pool,), (as_text,) = first_state("pool", form).streams, first_state("pool", "text").streams
    assert len(pool.gaussians) == 4 and pool.weights[0] == pool.weights[1]
    assert pool.weights == pytest.approx(as_text.weights, abs=1e-6)

    streams = first_state("streams", form).streams
    assert [stream.gaussians[0].mean.tolist() for stream in streams] == [[1], [2]]
    inverse = first_state("full", form).streams[0].gaussians[0].covariance
    assert inverse.values.tolist() == [[1, 0], [0, 0.5]]
    (symbols,) = first_state("discrete", form).streams
    assert symbols.weights == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=1e-3)
    transform = read_model_file(MODEL_FILES / f"transformed.{form}").input_transform
    assert (transform.bias.tolist(), transform.blocks[0].tolist()) == ([8, 9], [[1, 2], [3, 4]])


@in_every_form
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("streams", "several streams"),
        ("full", "full covariances"),
        ("discrete", "discrete probabilities"),
        ("transformed", "a transform"),
    ],
)
def test_what_a_model_set_cannot_hold_is_refused_by_name(form, name, cause):
    with pytest.raises(FsrError, match=f"{name}.{form}: the model AB has {cause}"):
        read_model_set(MODEL_FILES / f"{name}.{form}")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + (OPTIONS + AB).replace(" <", "\r\n<"),
        AB.replace('"AB"', "AB").replace("<BEGINHMM>", "<BEGINHMM> <VecSize> 2 <MFCC_E_D>"),
        AB.replace('"AB"', r"'\101B'"),
        AB.removeprefix('~h "AB"'),
        model("AB", "<MEAN> 2 3 4 <VARIANCE> 2 3 4", GAUSSIAN)
        .replace("<STATE> 3", "<STATE> 02")
        .replace("<STATE> 2", "<STATE> 3"),
        model("AB", f"<NUMMIXES> 3 <SWEIGHTS> 1 1 <STREAM> 1 <MIXTURE> 2 1.0 {GAUSSIAN}"),
        '~d "~h" <DURATION> 1 4 ' + model("AB", f'{GAUSSIAN} ~d "~h"'),
        '~b "g" <MMFIDMASK> * <PARAMETERS> MIXBASE <NUMCLASSES> 1 <CLASS> 1 {*.state[2].mix[1]}'
        f'~r "t" <BASECLASS> ~b "g" <TNODE> 1 1 1 {AB}',
    ],
)
def test_other_ways_to_write_the_same_model(write, text):
    models = read_model_set(write(text, "AB"))
    assert (models.units, models.means.tolist()) == ((("A", "B"),), [[1, 2], [3, 4]])


def test_a_model_list_gives_the_models_that_are_tied_whole(write):
    path = write(AB.replace('"AB"', "shared") + BA)
    models = read_model_set(path, write("AB shared\nCA shared\nBA\n", "list"))
    assert models.units == (("A", "B"), ("C", "A"), ("B", "A"))
    assert models.means[::2, 0].tolist() == [1, 1, 5]
    with pytest.raises(FsrError, match="lacks the model CB"):
        read_model_set(path, write("BA\nCB\n", "list"))


def test_models_of_other_sizes_come_back_from_a_set_as_they_were(write):
    short = f"~h B <BEGINHMM> <NUMSTATES> 3 <STATE> 2 <NUMMIXES> 2 <MIXTURE> 1 0.25 {GAUSSIAN} "
    short += (
        "<MIXTURE> 2 0.75 <MEAN> 2 8 9 <VARIANCE> 2 1 1 <TRANSP> 3 0 1 0 0 0.5 0.5 0 0 0 <ENDHMM>"
    )
    path = write(f"{AB} {short}")
    named = {htk_name(unit): one for unit, one in read_model_set(path).separate().items()}
    assert named["B"].weights.tolist() == [[0.25, 0.75]]
    assert format_models(named) == format_models(read_models(Path(path)))


def test_a_name_that_is_a_digest_needs_its_letters(write):
    unit = ("Ж" * 30, "A")
    path = write(AB.replace("AB", htk_name(unit)))
    assert read_model_set(path, units=[("A", "B"), unit]).units == (unit,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AB + AB, "at line 2, the model AB is defined a second time"),
        (model("AB", '~s "gone"'), '~s "gone" is used, but not defined'),
        (AB.replace("<STATE> 3", "<STATE> 2"), "<STATE> 2 is repeated"),
        (AB.replace("0.75", "0.5"), "do not sum to 1"),
        (AB.replace("<MEAN> 2 1 2", "<MEAN> 2 1 nan"), "infinite or NaN"),
        (AB.replace("<MEAN> 2 1 2", "<MEAN> 2 1"), "2 numbers should come next"),
        (AB.replace("<VARIANCE> 2 1 2", "<VARIANCE> 2 1 0"), "variance of zero"),
        (OPTIONS.replace("2", "3") + AB, "2 values for 3 features"),
        (model("AB", f"<SWEIGHTS> 1 0.5 {GAUSSIAN}"), "a stream weight"),
        (f'{OPTIONS} <PARENTXFORM> ~a "SEMITIED" {AB}', "a transform"),
        (AB.replace("4  0 1 0 0", "4  0 0.5 0 0.5"), "from its entry to its exit"),
        (AB + BA.replace('"BA"', '"sil"'), "named sil"),
        (AB + BA.replace('"BA"', '"AB_2"'), "named AB_2"),
        (f"~t T {TRANSITIONS}", "holds none"),
        ("path,signer\n", "at line 1, a macro such as ~h should come next"),
    ],
)
def test_a_faulty_or_unsuitable_file_gets_its_cause(write, text, message):
    with pytest.raises(FsrError, match=f"models.mmf.*{message}"):
        read_model_set(write(text))


@pytest.mark.parametrize(("limit", "value"), [("_MOST_BYTES", 100), ("_MOST_COMPONENTS", 15)])
def test_limits(monkeypatch, limit, value):
    monkeypatch.setattr(model_parser, limit, value)
    with pytest.raises(FsrError, match="the limit"):
        read_model_file(MODEL_FILES / "pool.text")


@settings(max_examples=300)
@given(st.sampled_from(sorted(MODEL_FILES.iterdir())), st.data())
def test_a_changed_file_gives_finite_models_or_a_message(tmp_path_factory, original, data):
    content = original.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 8))
    patch = data.draw(st.binary(max_size=4) | st.sampled_from([b"~s", b"-1", b"1e99", b"*0", b'"']))
    path = tmp_path_factory.getbasetemp() / "changed.mmf"
    path.write_bytes(content[:start] + patch + content[end:])
    with suppress(FsrError), warnings.catch_warnings(action="error"):
        models = read_model_set(path)
        assert np.isfinite([models.means, np.log(models.variances)]).all()
        np.testing.assert_allclose(models.transitions[:, :-1].sum(axis=2), 1, atol=0.011)
