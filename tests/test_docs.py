"""The docs' examples run, their links lead somewhere, and every task explains itself."""

import re
import threading
import tomllib
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from fsr.cli import namespace
from fsr.frontends.landmarks.tracking import stored
from fsr.models.improved.recipe import ImprovedRecipe
from fsr.models.settings import Settings
from fsr.synthetic import protocol
from fsr.text.spreadsheet import write_csv
from tests.engines import needs_htk
from tests.landmarks.takes import points
from tests.pages import CHECKOUT, examples, latex_inputs, tasks
from tests.tracking import stand_ins

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]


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
    monkeypatch.setattr(ImprovedRecipe, "trains_long_in_python", False)


def run(fsr, lines, *more):
    """All that the lines print."""
    printed = ""
    for line in lines:
        outcome = fsr(line, *more)
        assert outcome.status == 0, outcome.err
        printed += outcome.out
    return printed


@pytest.mark.parametrize(
    ("page", "expected"),
    [("docs/htk.md", "Standard deviation"), ("docs/recognizer.md", '"text": "PAN"')],
)
def test_commands(fsr, in_brief, page, expected):
    assert expected in run(fsr, tasks(page))


def test_the_paper_s_tables_from_the_synthetic_corpus(fsr, in_brief, tmp_path):
    lines = [line for line in tasks("docs/reproducing.md") if not re.search("recordings|htk", line)]
    run(fsr, dict.fromkeys(line.removesuffix(" --quick") for line in lines), "--quick")
    assert all((tmp_path / f"results/table{number}.tex").exists() for number in (4, 5, 6))


@needs_htk
def test_the_paper_s_table_with_htk(fsr, in_brief, tmp_path):
    lines = [line for line in tasks("docs/reproducing.md") if "htk" in line]
    assert "Standard deviation" in run(fsr, lines)
    assert any(tmp_path.glob("htk-files/**/commands.sh"))


def test_the_paper_s_table_from_one_s_own_recordings(fsr, tmp_path):
    names = [f"transitions/anna/{pair}/{take}" for pair in ("PA", "AN") for take in range(3)]
    for take, name in enumerate([*names, "acronyms/anna/PAN_1"]):
        (path := tmp_path / "recordings" / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(path, points(re.search("[A-Z]+", name)[0], "I", take))
    run(fsr, [line for line in tasks("docs/reproducing.md") if "recordings" in line])
    table, figure = (tmp_path / name for name in latex_inputs("docs/reproducing.md"))
    assert "anna" in table.read_text() and "table4" in figure.read_text()


def test_videos_of_letters_reach_a_table(fsr, in_brief, monkeypatch, tmp_path):
    monkeypatch.setattr(stored, "open_networks", stand_ins.networks)
    monkeypatch.setattr(stored, "_opened", threading.local())
    for take, (signer, letter, number) in enumerate(product(("anna", "ben"), "AB", (1, 2))):
        path = tmp_path / f"signs/{signer}/{letter}_{number}.mp4"
        stand_ins.write_video(path, stand_ins.spelled(letter, take))
    stand_ins.write_video(tmp_path / "hello.mp4", stand_ins.spelled("AB", 2))
    page = "docs/videos-to-table.md"
    printed = run(fsr, [line for line in tasks(page) if line != "get-hand-model"])
    assert printed.splitlines()[-1].split()[0] == "AB"
    (table,) = latex_inputs(page)
    assert "100.0" in (tmp_path / table).read_text()
    for name in re.findall(r"`(cross-validation-.*?)`", (CHECKOUT / page).read_text("utf-8")):
        assert (tmp_path / "results" / name).exists()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("docs/annotating.md", r"\[\('Plan', 2\), \('solo', [5-7]\)\]\n"),
        ("docs/features.md", r"\(\d+, 48\)\n"),
        ("docs/python.md", r"(?s)<Word '\w+', confidence [01]\.\d\d>\nLetter rate .*"),
        ("docs/synthetic.md", r"\d+ \(424, 512\) True\n"),
        ("docs/recognizer.md", r"PLAN [01]\.\d+ .*\nALA\nPLAN\n"),
    ],
)
def test_python(in_brief, monkeypatch, tmp_path, capsys, page, expected):
    monkeypatch.chdir(tmp_path)
    exec("".join(examples(page, "python")), {})
    assert re.fullmatch(expected, capsys.readouterr().out)


def test_a_method_of_one_s_own_reaches_a_table_by_tasks_and_by_python(fsr, in_brief, tmp_path):
    *files, notebook = examples("docs/own-code.md", "python")
    for name, source in zip(("hog.py", "dtw.py"), files, strict=True):
        assert len(source.splitlines()) < 20
        (tmp_path / name).write_text(source)
    run(fsr, tasks("docs/own-code.md"))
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
    printed = [
        run(fsr, [line], "" if "--model" in line else "--settings brief.toml --jobs 1")
        for line in tasks("docs/your-method.md")
    ]
    (latex,) = latex_inputs("docs/your-method.md")
    assert re.search("improved.*CTC.*Uncomposed", (tmp_path / latex).read_text())
    assert '"text": "PAN"' in printed[2]
    assert re.search(r"\nI +100", printed[4]), printed[4]


def test_the_settings_example_is_valid():
    (example,) = examples("docs/htk.md", "toml")
    assert Settings.model_validate(tomllib.loads(example)).paper.units == "letters"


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


@pytest.mark.parametrize("line", ["--list", "--help", ""])
def test_tasks_are_listed_once_each_with_the_commonest_first(fsr, line):
    listed = re.findall(r"^  (\S+)", fsr(line).out, re.MULTILINE)
    assert (listed[0], sorted(listed)) == ("recognize", sorted(namespace.task_names))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("recognise a.mp4", "Did you mean recognize?"),
        ("table4", "Did you mean reproduce-table4?"),
        ("xyzzy", "See `fsr --list`."),
        ("check --corpos x", "check takes no --corpos. Did you mean --corpus?"),
        ("check .", "Did you mean --corpus .?"),
        ("index", "error: ROOT is required. See `fsr index --help`."),
        ("recognize a.mp4 --n-best", "error: --n-best needs a value."),
        ("align a.mp4 --model asl --text Anna Lee", "in quotes"),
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
