"""Users' own prototypes and grammars."""

import pickle
from dataclasses import replace
from hashlib import sha256

import pytest

from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.evaluation.results import Vocabulary
from fsr.experiments.systems import PaperSystem
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import FreeSpelling
from fsr.hmm.htk.template_files import read_templates
from fsr.models.engines import open_engine
from tests.engines import needs_htk, on_both_engines
from tests.glides import Glides, ready_recipe

ONE = Workers(1)
STATE = "<MEAN> 4 0 0 0 0 <VARIANCE> 4 1 1 1 1"
PLAIN = (
    f'~o <VECSIZE> 4 <USER> ~h "mine" <BEGINHMM> <NUMSTATES> 4 <STATE> 2 {STATE} <STATE> 3 {STATE} '
    "<TRANSP> 4  0 1 0 0  0 0.5 0.5 0  0 0 0.6 0.4  0 0 0 0 <ENDHMM>"
)
LOOPING = PLAIN.replace("0 0 0.6", "0 0.1 0.5")


@pytest.fixture
def folder(fsr, tmp_path):
    assert fsr("copy-templates --out mine").status == 0
    return tmp_path / "mine"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def recipe_with(folder, engine_name="builtin"):
    return ready_recipe("paper", open_engine(engine_name, templates=str(folder)))


def test_our_files_have_the_digests_of_the_release():
    files = read_templates().files
    assert {file.name: file.gist for file in files if not file.is_released} == {}


def test_a_copy_is_the_paper_s_even_with_comments_and_windows_line_ends(fsr, folder):
    path = folder / "grammars/free.gram.j2"
    path.write_text(f"{{# Mine. #}}\n\n{path.read_text()}", encoding="utf-8-sig", newline="\r\n")
    (folder / "grammars/free.gram.j2~").write_text("an editor's backup")
    assert recipe_with(folder).caveats() == []
    assert "not an empty folder" in fsr("copy-templates --out mine").err


@on_both_engines
def test_an_edited_prototype_takes_effect_and_is_recorded(folder, engine_name):
    edit(path := folder / "htk_templates/B2.j2", "reach = 1", "reach = 2")
    recipe, examples = recipe_with(folder, engine_name), Glides("AB", noise=0.3).examples()
    digest = sha256(path.read_bytes()).hexdigest()
    path.unlink()  # A worker on another machine has no such file either.
    model = pickle.loads(pickle.dumps(recipe)).fit(examples, ONE)
    skipping = ready_recipe("paper", engine_name).vary(topology="B1", states=7).fit(examples, ONE)
    assert (model.hmms.transitions == skipping.hmms.transitions).all()
    assert model.hmms.transitions.diagonal(2, 1, 2).any()
    assert recipe.caveats() == ["The templates are not the paper's: htk_templates/B2.j2."]
    assert recipe.record()["templates"]["htk_templates/B2.j2"] == digest


def test_a_new_prototype_is_a_new_column(tmp_path):
    (tmp_path / "Far.j2").write_text('{% extends "_far.j2" %}')
    (tmp_path / "_far.j2").write_text('{% extends "left_to_right.j2" %}{% set reach = 4 %}')
    (tmp_path / "Plain.j2").write_text(PLAIN)
    recipe = recipe_with(tmp_path)
    system = PaperSystem("", recipe, (), reopen=None)
    assert system.notes(Vocabulary.DICTIONARY)[-1] == "States: B1 6, B2 8, B3 3, Far 8, Plain 2."
    plain = system.columns(Vocabulary.DICTIONARY)["Plain"]
    assert plain.fit(Glides("AB").examples(), ONE).hmms.lengths.tolist() == [2, 2]
    with pytest.raises(FsrError, match=r"Plain.j2 is for vectors of 4, but there are 5 features"):
        plain.fit(Glides("AB", width=5).examples(), ONE)
    with pytest.raises(FsrError, match=r"no topology 'far'. Choose B1, B2, B3, Far, Plain"):
        recipe.vary(topology="far")


def test_the_built_in_engine_refuses_an_edited_grammar(fsr, folder):
    edit(folder / "grammars/free.gram.j2", "<<", "<")
    outcome = fsr("train --quick --out model.fsr --templates mine")
    assert outcome.status == 1
    assert "free.gram.j2 has been edited" in outcome.err and "--engine htk" in outcome.err


@needs_htk
def test_htk_follows_an_edited_grammar_and_a_faulty_one_is_named(folder):
    glides = Glides("AB")
    model, tracks = ready_recipe().fit(glides.examples(), ONE), [glides.track("ABAB")]
    (folder / "grammars/free.dict.j2").write_text("AB AB\nBA BA\n")
    (folder / "grammars/free.gram.j2").write_text("( AB BA )")
    engine = open_engine("htk", templates=folder)
    assert model.with_engine(engine).decode(tracks, FreeSpelling(), ONE) == [tuple("ABA")]
    (folder / "grammars/free.gram.j2").write_text("( AB BA")
    with pytest.raises(FsrError, match=r"HParse stopped.*Check your edit of .*free.gram.j2"):
        model.with_engine(open_engine("htk", templates=folder)).decode(tracks, FreeSpelling(), ONE)


@needs_htk
def test_htk_trains_an_arc_that_leads_backwards_and_both_engines_decode_it(tmp_path):
    (tmp_path / "B2.j2").write_text(LOOPING)
    glides, recipe = Glides("AB"), recipe_with(tmp_path, "htk")
    waves = [replace(e, values=glides.track(e.letters * 2)) for e in glides.examples()]
    model = recipe.fit(waves, ONE)
    assert model.hmms.topology.longest_step_back == 1
    ours, theirs = (
        model.best_paths([waves[0].values], FreeSpelling(), engine, ONE)[0]
        for engine in (BuiltinEngine(), recipe.engine)
    )
    assert (ours.segments, ours.score) == (theirs.segments, pytest.approx(theirs.score))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("htk_templates/B2.j2", "\n{% if %}", r"B2.j2, line 2: Expected an expression"),
        ("htk_templates/left_to_right.j2", "{{ sates }}", r"right.j2, line 1: 'sates' is undef"),
        ("htk_templates/B2.j2", "{{ states.__class__.__mro__ }}", r"B2.j2, line 1: .* unsafe"),
        ("htk_templates/B2.j2", '{% include "../x" %}', r"there is no template \.\./x"),
        ("htk_templates/B2.j2", "{{ 1 / 0 }}", r"B2.j2, line 1: division by zero"),
        ("htk_templates/B2.j2", "", r"B2.j2 .*holds none"),
        ("htk_templates/B2.j2", "Ł".encode("utf-16"), r"B2.j2 is not UTF-8"),
        ("htk_templates/B2.j2", PLAIN.replace("0.6", "0.9"), r"B2.j2 .*do not sum to 1"),
        ("htk_templates/B2.j2", PLAIN.replace("4  0 1 0 0", "4  0 .5 0 .5"), "entry to its exit"),
        ("htk_templates/B2.j2", LOOPING, r"B2.j2 has an arc that leads backwards.*--engine htk"),
        ("htk_templates/proto", PLAIN, "proto would never be used. End its name in .j2"),
        ("grammars/mine.j2", "( AB )", "mine.j2 would never be used. The grammars are"),
        ("b2.j2", PLAIN, "are the same template"),
    ],
)
def test_a_faulty_template_is_named(folder, name, content, message):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(FsrError, match=message):
        recipe_with(folder)


def test_a_grammar_in_which_hparse_would_never_stop_is_mended_or_refused(tmp_path):
    model, path = ready_recipe().fit(Glides("AB").examples(), ONE), tmp_path / "free.gram.j2"
    path.write_text("( AB /* only */")
    assert (
        model.htk_files(FreeSpelling(), None, 30, read_templates(tmp_path))["grammar"][-1:] == b"\n"
    )
    path.write_text("( AB ) /* only")
    with pytest.raises(FsrError, match=r"free.gram.j2 has a comment that does not end"):
        model.htk_files(FreeSpelling(), None, 30, read_templates(tmp_path))


def test_a_folder_without_templates_is_refused(tmp_path):
    with pytest.raises(FsrError, match=r"absent is not a folder with .j2 files"):
        read_templates(tmp_path / "absent")
