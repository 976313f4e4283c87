"""The docs' examples run, their links lead somewhere, and every task explains itself."""

import re
import tomllib
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fsr.cli import namespace
from fsr.models.improved.recipe import ImprovedRecipe
from fsr.models.settings import Settings
from fsr.synthetic import protocol
from fsr.text.spreadsheet import write_csv
from tests.engines import needs_htk
from tests.landmarks.takes import points
from tests.pages import CHECKOUT, examples

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.fixture
def in_brief(monkeypatch):
    """The same commands, on fewer takes and with a short training."""
    fewer = replace(protocol._QUICK, takes={"train": 1, "test": 1, "dev": 1})
    monkeypatch.setattr(protocol, "_QUICK", fewer)
    fit = ImprovedRecipe.fit

    def fit_briefly(recipe, *arguments):
        brief = recipe.settings.improved.model_copy(update={"steps": 300})
        settings = recipe.settings.model_copy(update={"improved": brief})
        return fit(replace(recipe, settings=settings), *arguments)

    monkeypatch.setattr(ImprovedRecipe, "fit", fit_briefly)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("docs/experiments.md", "Standard deviation"),
        pytest.param("docs/htk.md", "Standard deviation", marks=needs_htk),
        ("docs/recognizer.md", '"text": "PAN"'),
    ],
)
def test_commands(fsr, in_brief, page, expected):
    printed = ""
    for line in "".join(examples(page, "sh")).splitlines():
        outcome = fsr(line.removeprefix("fsr "))
        assert outcome.status == 0, outcome.err
        printed += outcome.out
    assert expected in printed


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("docs/experiments.md", r"(?s)Letter rate .* not the\spaper's.*States: B1 5, .*"),
        ("docs/annotating.md", r"\[\('Plan', 2\), \('solo', [5-7]\)\]\n"),
        ("docs/features.md", r"\(\d+, 48\)\n"),
        ("docs/python.md", r"<Word '\w+', confidence [01]\.\d\d>\n"),
        ("docs/synthetic.md", r"\d+ \(424, 512\) True\n"),
        ("docs/recognizer.md", r"PLAN [01]\.\d+ .*\nALA\nPLAN\n"),
    ],
)
def test_python(in_brief, monkeypatch, tmp_path, capsys, page, expected):
    monkeypatch.chdir(tmp_path)
    (example,) = examples(page, "python")
    exec(example, {})
    assert re.fullmatch(expected, capsys.readouterr().out)


def test_a_method_of_one_s_own_reaches_a_table_by_tasks_and_by_python(fsr, in_brief, tmp_path):
    *files, notebook = examples("docs/own-code.md", "python")
    for name, source in zip(("hog.py", "dtw.py"), files, strict=True):
        assert len(source.splitlines()) < 20
        (tmp_path / name).write_text(source)
    for line in "".join(examples("docs/own-code.md", "sh")).splitlines():
        outcome = fsr(line.removeprefix("fsr "))
        assert outcome.status == 0, outcome.err
    exec(notebook, names := {})
    assert list(names["rates"]) == ["B2", "HOG B2", "HOG DTW"]
    assert names["rates"].loc["Mean"].min() > 60
    assert "paired test" in names["latex"]
    assert "<b>" in names["result"]._repr_html_()
    assert names["figure"]._repr_png_().startswith(b"\x89PNG")
    (theirs,) = tmp_path.glob("paper/table5-*dtw.csv")
    assert theirs.read_text() == (tmp_path / "results/comparison.csv").read_text()


def test_the_guide_s_network_reaches_a_table_and_serves_as_a_recogniser(fsr, tmp_path):
    pytest.importorskip("torch")
    (source,), (stated,) = (examples("docs/your-method.md", kind) for kind in ("python", "toml"))
    assert len(source.splitlines()) < 80
    (tmp_path / "ctc.py").write_text(source)
    brief = re.sub(r"words = \d+", "words = 100", stated) + "[improved]\nsteps = 10"
    (tmp_path / "brief.toml").write_text(brief)
    (tmp_path / "words.txt").write_text("PAN\nNAP\nAN")
    np.save("word.npy", points("PAN", "I"))
    (folder := tmp_path / "my-corpus").mkdir()
    rows = [("I", "NAP", "test"), *product(("I", "III"), "ANP", ["train"])]
    for signer, label, _ in rows:
        np.save(folder / f"{signer}-{label}.npy", points(label, signer))
    listed = [(f"{signer}-{label}.npy", signer, label, split) for signer, label, split in rows]
    write_csv(folder / "manifest.csv", ["path", "signer", "label", "split"], listed)
    printed = []
    for line in "".join(examples("docs/your-method.md", "sh")).splitlines():
        briefly = "" if "--model" in line else "--settings brief.toml --jobs 1"
        outcome = fsr(line.removeprefix("fsr "), briefly)
        assert outcome.status == 0, outcome.err
        printed.append(outcome.out)
    (latex,) = re.findall(r"input{(.*)}", *examples("docs/your-method.md", "latex"))
    assert re.search("improved.*CTC.*Uncomposed", (tmp_path / latex).read_text())
    assert '"text": "PAN"' in printed[2]
    assert re.search(r"\nI +100", printed[4]), printed[4]


def test_the_settings_example_is_valid():
    first, second = map(
        Settings.model_validate, map(tomllib.loads, examples("docs/htk.md", "toml"))
    )
    assert (first.paper.minimum_variance, second.paper.units) == (0.01, "letters")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", namespace.task_names)
def test_every_task_has_help(fsr, name):
    outcome = fsr(name, "--help")
    assert outcome.status == 0
    assert namespace[name].__doc__.split()[0] in outcome.out


def test_tasks_are_listed_once_each_with_the_commonest_first(fsr):
    listed = re.findall(r"^  (\S+)", fsr("--list").out, re.MULTILINE)
    assert (listed[0], sorted(listed)) == ("recognize", sorted(namespace.task_names))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("recognise a.mp4", "Did you mean recognize?"),
        ("table4", "Did you mean reproduce-table4?"),
        ("xyzzy", "See `fsr --list`."),
        ("check --corpos x", "check takes no --corpos. Did you mean --corpus?"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(fsr, line, advice):
    outcome = fsr(line)
    assert (outcome.status, advice in outcome.err) == (1, True)


def test_help_shows_arguments_and_the_types_of_values(fsr):
    for line in "recognize --help", "--help recognize":
        shown = fsr(line).out
        assert "recognize PATH --model PATH" in shown
        assert {"--n-best INTEGER", "--engine builtin|htk"} <= set(re.findall(r"--\S+ \S+", shown))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--jobs x", "--jobs is 'x'"),
        ("--jobs 0", "greater than or equal to 1"),
        ("--engine hmm", "'builtin' or 'htk'"),
        ("--corpus ''", "--corpus is empty"),
        ("--settings absent.toml", "absent.toml: No such file"),
    ],
)
def test_a_bad_option_value_gets_a_message(fsr, option, message):
    outcome = fsr("reproduce-table4", option)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert message in outcome.err
