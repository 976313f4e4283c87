import csv
import shutil
import subprocess
import unicodedata
from dataclasses import replace

import pytest

from fsr.evaluation.intervals import Rate
from fsr.report.files import write_table
from fsr.report.latex import as_latex
from fsr.report.tables import Table, as_markdown, as_text

RATE = Rate(88.6666, 85.2, 91.0)
HOSTILE = [r"\input{/no/such/file}", "[1cm]", "*star", "50% & #1_$x^2~", "a|b <i>c</i>", "=1+1"]
POLISH = "Zażółć gęślą jaźń ĄĘ"
LATIN = " ".join(map(chr, range(1, 0x250)))

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="LaTeX is not installed"
)


def table_of(names, systems=3, caption="Rates", notes=()):
    header = ["Person", *(f"B{number}" for number in range(1, systems + 1))]
    rows = [[name, *[RATE] * systems] for name in names]
    return Table(caption, header, rows, [["Standard deviation", *[6.9] * systems]], notes)


def typeset(table, folder, options="onecolumn", packages="booktabs"):
    write_table(table, folder / "table")
    (folder / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{{packages}}}"
        r"\begin{document}Text.\input{table}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder)
    return text.decode(), done.stdout


def test_csv_holds_bare_values_and_no_formula(tmp_path):
    table = replace(table_of(["=1+1", "Łucja"], 1), csv_header=["person", "B1"])
    write_table(table, tmp_path / "t")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["person", "B1"],
            ["'=1+1", "88.667"],
            ["Łucja", "88.667"],
            ["Standard deviation", "6.9"],
        ]


def test_markdown_keeps_names_as_text():
    markdown = as_markdown(table_of(["a|b <i>\n*c*"], 1))
    assert r"| a\|b &lt;i\> \*c\*" in markdown
    assert "88.7 [85.2, 91.0] |" in markdown


def test_terminal_text_has_no_control_codes():
    assert "\x1b" not in as_text(table_of(["\x1b[2J"], caption="\x1b[31mred"))


def test_a_negative_rate_has_a_minus_and_a_tiny_one_has_none():
    table = table_of([])
    assert table.parts(Rate(-3, -9, -0.01)) == ("−3.0", "[−9.0, 0.0]")


def test_decomposed_letters_are_typeset_as_composed_ones():
    decomposed = table_of([unicodedata.normalize("NFD", "Źdźbło")])
    assert "Źdźbło" in as_latex(decomposed, "t")


@needs_latex
def test_latex_prints_hostile_and_polish_names(tmp_path):
    names = [*HOSTILE, POLISH, "手話 😀"]
    text, _ = typeset(table_of(names, caption=" ".join(names), notes=[LATIN]), tmp_path)
    for shown in ["/no/such/file", "[1cm]", "*star", "50% & #1", "<i>c</i>", "(U+624B)"]:
        assert shown in text


@needs_latex
@pytest.mark.parametrize(("signers", "systems"), [(3, 3), (40, 3), (10, 14)])
def test_latex_stays_within_the_margins_of_a_two_column_page(tmp_path, signers, systems):
    text, log = typeset(table_of(["I"] * signers, systems), tmp_path, "twocolumn")
    assert "Overfull" not in log and "too large" not in log
    assert text.count("88.7") == signers * systems


def test_columns_beyond_a_terminal_continue_below_with_the_rows_names():
    lines = as_text(table_of(["Ola"], 30)).splitlines()
    assert max(map(len, lines)) <= 120
    assert sum(line.count("88.7") for line in lines if line.startswith("Ola")) == 30


def test_wide_letters_keep_the_terminals_columns_in_line():
    lines = as_text(table_of(["手話", "Olek"], 1)).splitlines()
    wide, plain = (line.index("88.7") for line in lines if "88.7" in line)
    assert wide == plain - 2


def test_each_part_of_a_wide_table_has_all_columns_that_name_a_row():
    table = Table("", ["Person", "Training", "B1", "B2", "B3"], [["I", "all", RATE, RATE, RATE]])
    assert table.column_blocks([10] * 5, 40) == [[0, 1, 2, 3], [0, 1, 4]]


@needs_latex
def test_latex_takes_very_many_rows_with_long_names(tmp_path):
    names = [f"participant_2024_session_{number}_right-handed_seated" for number in range(600)]
    table = Table("Tests", ["System", "Against", "Rate"], [[name, name, RATE] for name in names])
    text, log = typeset(table, tmp_path, "twocolumn")
    assert "Overfull" not in log and "too large" not in log
    assert text.count("88.7") == len(names)


@needs_latex
def test_latex_shrinks_a_table_that_is_too_wide_if_it_has_graphicx(tmp_path):
    table = replace(table_of(["W" * 26], 5), header=["Person", *["M" * 14] * 5])
    assert "Overfull" in typeset(table, tmp_path)[1]
    assert "Overfull" not in typeset(table, tmp_path, packages="booktabs,graphicx")[1]
