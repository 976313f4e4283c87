"""Systems that were run apart, in one table; and saved results, drawn again."""

import shutil
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsr as api
from fsr.core.errors import FsrError
from fsr.io.hypotheses import read_hypotheses

HEADER = "path,signer,reference,hypothesis\n"
GOOD = HEADER + "t/I/1.png,I,PAN,PAN\nt/I/2.png,I,PO,PO\nt/II/1.png,II,NATO,NATO\n"


def means(tmp_path, systems, **options):
    files = {name: tmp_path / f"{name}.txt" for name in systems}
    for name, text in systems.items():
        files[name].write_text(text, encoding="utf-8")
    return api.compare(files, **options).frame().loc["Mean"].to_dict()


@pytest.mark.parametrize(
    "theirs",
    [
        HEADER + "t/II/1.png,II,NATO,NAT\nt/I/2.png,I,PO,\nt/I/1.png,I,PAN,PAN\n",
        "\ufeffRun 3\r\n;Hypothesis;Reference;Signer;Path\r\n0;p a n;P A N;i;C:\\d\\t\\I\\1.npy\r\n"
        "1;;P O;i;C:\\d\\t\\I\\2.npy\r\n2;n a t;N A T O;ii;C:\\d\\t\\II\\1.npy\r\n",
        HEADER + """t/I/1.png,I,"('P', 'A', 'N')",['P' 'A' 'N']\nt/I/2.png,I,PO,()\n"""
        """t/II/1.png,II,NATO,"['N', 'A', 'T']"\n""",
        '#!MLF!#\n"*/I/1.rec"\n0 10 sil -1\n10 20 P -2.5\n20 30 A -1\n30 40 N -3\n.\n'
        '"*/2.rec"\n.\n"/d/t/II/1.rec"\n<s>\nn+a\nn-a+t\na-t\n///\nNATO\n.\n',
        '#!MLF!#\n"t/I/1.rec"\n0 1 PA -1 PAN\n1 2 AN -1\n.\n'
        '"t/I/2.rec"\nsil\n.\n"t/II/1.rec"\nNA\nAT\n.\n',
        '#!MLF!#\n"t/I/1.rec"\nPAN\n.\n"t/I/2.rec"\n.\n"t/II/1.rec"\n0 9 NAT\n.\n',
    ],
    ids=["reordered", "spreadsheet", "pandas", "letters", "transitions", "words"],
)
def test_another_toolkit_s_answers_are_paired_by_path(tmp_path, theirs):
    assert means(tmp_path, {"theirs": theirs, "ours": GOOD}) == {"theirs": 62.5, "ours": 100}


def test_a_data_frame_is_compared_as_a_file_is():
    frame = pandas.DataFrame(
        {"path": [1], "signer": "I", "reference": "PO", "hypothesis": [("P",)]}
    )
    assert api.compare({"Ours": frame}).frame().loc["I", "Ours"] == 50


def test_sp_may_be_a_transition_and_one_broken_chain_spoils_no_other(tmp_path):
    ours = HEADER + "1,I,ASP,ASP\n2,I,SPAN,SPAN\n3,I,PAON,PAON\n"
    theirs = "#!MLF!#\n1\nSIL\nAS\nSP\n.\n2\nSP\nsp\nPA\nAN\n.\n3\nPA\nON\n.\n"
    assert means(tmp_path, {"ours": ours, "theirs": theirs})["theirs"] == 100


def test_training_recordings_among_the_hypotheses_are_refused(tmp_path, make_corpus):
    with pytest.raises(FsrError, match=r"hold 1 training recording.*0\.htk"):
        means(tmp_path, {"a": HEADER + "0.htk,I,AB,AB\n"}, corpus=make_corpus().folder)


def test_a_digraph_is_one_letter_however_a_file_writes_it(tmp_path):
    systems = {
        "marked": HEADER + "1,I,[SZ],S Z\n2,I,SZ O K,SZ O\n",
        "spaced": HEADER + "1,I,SZ,SZ\n2,I,SZ O K,SZ Ó K\n",
        "plain": HEADER + "1,I,SZ,SZ\n2,I,SZOK,OK\n",
        "htk": '#!MLF!#\n"1.rec"\nx535ax\n.\n"2.rec"\nSZ\n\\303\\223\nK\n.\n',
    }
    expected = {"marked": -16.667, "spaced": 83.333, "plain": 83.333, "htk": 83.333}
    assert means(tmp_path, systems) == expected


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (GOOD.replace("t/I/2.png,I,PO,PO\n", ""), "theirs lacks 1 recording that .*: t/I/2.png"),
        (GOOD + "t/I/3.png,I,PO,PO\n", "ours lacks 1 recording"),
        (GOOD + "t/I/2.png,I,PO,P\n", "theirs answers twice for t/I/2.png"),
        (GOOD.replace("I,PO,", "I,PA,"), "t/I/2.png is PO by I for ours, but PA by I for theirs"),
        (GOOD.replace(",II,", ",III,"), "NATO by II for ours, but NATO by III"),
        (GOOD.replace("I,PO,", "I,,"), "line 3: its reference is empty"),
        (GOOD.replace("PO,PO", "PO,P,O"), "line 3, has more cells"),
        (GOOD.replace("PO,PO", "PO," + "P" * 1001), "over 1,000 letters"),
        (GOOD.replace("hypothesis", "guess"), "no column called hypothesis"),
        (GOOD.replace("PO,PO", "PO,PA\t(doubtful)"), r"line 3, has the mark \(doubtful\)"),
        (GOOD.replace("PO,PO", "PO,PA,(not in the list)").replace(",", "\t"), "has the mark"),
        (HEADER, "lists no recordings"),
        ('#!MLF!#\n"*/1.rec"\nP\n.\n', "could be any of t/I/1.png, t/II/1.png"),
        ('#!MLF!#\n"*/9.rec"\nP\n.\n', "Nothing gives the signer and reference"),
        ('#!MLF!#\n"*/2.rec"\nP\n"*/I/1.rec"\nP\n.\n', "cut short in the entry"),
    ],
)
def test_files_that_do_not_pair_are_refused(tmp_path, theirs, message):
    with pytest.raises(FsrError, match=message):
        means(tmp_path, {"ours": GOOD, "theirs": theirs})


@pytest.mark.parametrize(
    ("missing", "rate", "fate"),
    [("wrong", "75.0", "scored as empty"), ("drop", "100.0", "left out")],
)
def test_missing_recordings_are_counted_in_every_file(fsr, read, missing, rate, fate):
    Path("a.csv").write_text(GOOD)
    Path("b.csv").write_text(GOOD.replace("t/I/2.png,I,PO,PO\n", ""))
    assert fsr("compare --system A=a.csv --system b.csv --missing", missing).status == 0
    assert read("comparison.csv")[2]["b"] == rate
    for part in (
        ".csv",
        ".md",
        ".tex",
        "-tabular.tex",
        "-tests.csv",
        "-details.csv",
        "-caption.txt",
    ):
        assert f"Missing recordings, {fate}" in Path(f"results/comparison{part}").read_text("utf-8")


@given(st.text('ab1,;"\n. #!MLF/\\', max_size=60), st.sampled_from([HEADER, "#!MLF!#\n", ""]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, start):
    (file := tmp_path_factory.getbasetemp() / "any.txt").write_text(start + text)
    try:
        systems = read_hypotheses(file)
    except FsrError as error:
        assert str(file) in str(error)
    else:
        assert all(systems.values())


def test_results_pair_with_those_on_exported_features_and_keep_their_marks(fsr, make_corpus, read):
    corpus = make_corpus(noise=1.5, words=("ABC", "CAB", "BA", "ACB"))
    (corpus.folder / "corpus.toml").write_text("synthetic = true")
    Path("s.toml").write_text("[paper]\nstates = 2")
    assert fsr("features --corpus corpus --out exported").status == 0
    assert fsr("reproduce-table4 --corpus corpus --recipe B2 --settings s.toml").status == 0
    assert fsr("reproduce-table4 --corpus exported --out other").status == 0
    with Path("theirs.mlf").open("w") as file:
        print("#!MLF!#", file=file)
        for row in read("manifest.csv", "exported")[-8:]:
            print(f'"*/{row["path"][5:-4]}.rec"', *row["label"], ".", sep="\n", file=file)
    systems = "--system Short=results/table4-b2-hypotheses.csv --system X=theirs.mlf"
    assert "--corpus" in fsr("compare", systems).err
    outcome = fsr("compare", systems, "--system Long=other/table4-hypotheses.csv#B1")
    assert outcome.status == 0, outcome.err
    mean = read("comparison.csv")[2]
    assert list(mean) == ["person", "Short", "X", "Long", "note"]
    assert mean["Short"] == read("table4-b2.csv")[2]["B2"]
    assert (mean["X"], mean["Long"]) == ("100.0", read("table4.csv", "other")[2]["B1"])
    assert mean["note"].startswith("Synthetic data")
    assert "Changed settings: paper.states = 2 (Short)." in mean["note"]
    assert fsr("compare --corpus exported --out again", systems).status == 0
    assert read("comparison.csv", "again")[2]["Short"] == mean["Short"]


@pytest.mark.parametrize(
    "task",
    [
        "reproduce-table5 --seeds 2",
        "learning-curve --recipe B2",
        "sweep --setting variance_floor --values 0.01,0.5 --recipe B2",
    ],
)
def test_saved_results_are_drawn_again_without_the_corpus(fsr, make_corpus, task):
    corpus = make_corpus(
        test=("I", "II", "III"),
        dev=("IV",),
        letters=("A", "B", "SZ"),
        words=["A SZ B", "B A"],
        noise=1,
    )
    assert fsr(task, "--corpus corpus").status == 0
    shutil.rmtree(corpus.folder)
    before = {file: file.read_bytes() for file in Path("results").iterdir()}
    for file in before:
        if file.suffix in (".tex", ".md", ".png", ".pdf", ".txt"):
            file.unlink()
    assert fsr("redraw results").status == 0
    api.load(min(Path("results").glob("[lst]*.json"))).save("results")
    assert {file: file.read_bytes() for file in Path("results").iterdir()} == before


def test_a_saved_table_takes_a_style_and_refuses_changed_hypotheses(fsr, make_corpus):
    make_corpus(test=("I",))
    assert "Mean" not in fsr("reproduce-table4 --corpus corpus").out.partition("Paired")[0]
    Path("own.mplstyle").write_text("axes.facecolor: 123456\ntext.usetex: True")
    assert fsr("redraw results/table4.json --style own.mplstyle --format svg").status == 0
    assert "#123456" in Path("results/table4.svg").read_text()
    assert "no matplotlib style" in fsr("redraw results --style absent").err
    assert api.load("results/table4.json").frame().loc["I", "B2"] == 100
    hypotheses = Path("results/table4-hypotheses.csv")
    hypotheses.write_text(hypotheses.read_text().replace("BA,BA", "BA,B"))
    assert "do not fit together" in fsr("redraw results").err
    assert api.compare(hypotheses).frame().loc["I", "B2"] < 100


def test_a_signer_s_name_in_any_case_and_silence_are_read_as_in_a_manifest_and_an_mlf(tmp_path):
    text = HEADER + "1,anna,PAN,sil P A N sil\n2,Anna,<s> P O </s>,PO\n3,ANNA,SIL,sil\n"
    (file := tmp_path / "theirs.csv").write_text(text)
    rates = api.compare(file).frame()["theirs"]
    assert rates.to_dict() == {"anna": 100, "Mean": 100, "Standard deviation": 0}


def test_two_dictionaries_of_one_size_are_told_apart(make_corpus):
    folder, words = make_corpus().folder, ["ABC", "CAB", "BA"]
    lexicons = [*words, "AB"], [*words, "CB"], ["AB", *words], words, None
    results = [api.run("B2", folder, "table5", lexicon=one, jobs=1) for one in lexicons]
    for first, second, differ in (0, 1, True), (0, 2, False), (3, 4, False):
        caption = api.compare({"a": results[first], "b": results[second]}).caption
        assert ("different dictionaries" in caption) == differ


def test_a_changed_setting_is_said_once_and_of_its_own_system(make_corpus):
    folder = make_corpus().folder
    systems = {"HMM": "B2", "Short": {"recipe": "B2", "settings": {"paper": {"states": 2}}}}
    api.run(systems, folder, jobs=1).save(saved := folder.parent / "saved")
    other, file = api.run("B1", folder, jobs=1), saved / "table4-hmm-short-hypotheses.csv"
    caption = api.compare([file, other]).caption
    assert "Changed settings: paper.states = 2 (Short)." in caption and ") (" not in caption
    assert "Changed" not in api.compare([f"{file}#HMM", other]).caption


def test_references_that_are_phrases_are_text_whose_spaces_count(tmp_path):
    (file := tmp_path / "theirs.csv").write_text(HEADER + "1,I,new york,newyork\n2,I,a b,a b\n")
    result = api.compare(file)
    result.save(tmp_path)
    for one in (
        result,
        api.load(tmp_path / "comparison.json"),
        api.compare(tmp_path / "comparison.json"),
    ):
        assert "Character error rate" in repr(one) and " 9.1 [" in repr(one)  # 1 of 11.
