import pytest

from fsr.core.errors import FsrError
from fsr.report.folder import ResultsFolder, drafting, read_record
from fsr.report.page import write_page


def folder_for(path, fingerprint, *, synthetic=False, recordings=10):
    corpus = {
        "name": f"lab {fingerprint}",
        "synthetic": synthetic,
        "recordings": recordings,
        "fingerprint": fingerprint,
    }
    return ResultsFolder(path, {"corpus": corpus})


def claim(folder, names, overwrite=False):
    with drafting(folder.path, overwrite) as draft:
        for name in names:
            draft.claim([name], folder.provenance).write_record(name, {})


def test_only_another_corpus_needs_leave(tmp_path):
    folder_for(tmp_path, "a").write_record("table4", {})
    claim(folder_for(tmp_path, "a"), ["table4"])
    claim(folder_for(tmp_path, "b"), ["table5", "table4-improved"])
    with pytest.raises(FsrError, match=r"another corpus, 'lab a'.*--overwrite"):
        claim(folder_for(tmp_path, "b"), ["table5", "table4"])
    claim(folder_for(tmp_path, "b"), ["table4"], overwrite=True)


@pytest.mark.parametrize("name", ["table4.tex", "table4-details.csv", "table4.json"])
@pytest.mark.parametrize("content", [b"mine", b"[]", b'{"corpus": 1}', b"\xff\xfe\xff"])
def test_files_of_unknown_origin_are_protected(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FsrError, match="nothing says which corpus"):
        claim(folder_for(tmp_path, "a"), ["table4"])


def test_the_whole_synthetic_corpus_may_replace_its_quick_part_but_not_the_reverse(tmp_path):
    quick = folder_for(tmp_path, "quick", synthetic=True, recordings=10)
    whole = folder_for(tmp_path, "whole", synthetic=True, recordings=100)
    quick.write_record("table4", {})
    claim(whole, ["table4"])
    whole.write_record("table4", {})
    with pytest.raises(FsrError, match="another corpus"):
        claim(quick, ["table4"])


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FsrError, match="is a file"):
        claim(folder_for(tmp_path / "file", "a"), ["table4"])


def test_a_synthetic_corpus_says_so_whatever_its_name(tmp_path):
    assert folder_for(tmp_path, "a", synthetic=True).origin.corpus == "lab a (synthetic)"


@pytest.mark.parametrize("choice", ["settings", "lexicon", "engine", "reading", "versions"])
def test_results_of_other_choices_are_copied_aside_unless_overwritten(tmp_path, choice):
    first = folder_for(tmp_path, "a")
    first.write_record("table4", {})
    (tmp_path / "table4.csv").write_text("first")
    other = {**first.provenance, choice: {"name": "other"}}
    claim(first, ["table4"])
    claim(ResultsFolder(tmp_path, other), ["table4"], overwrite=True)
    first.write_record("table4", {})
    assert not (tmp_path / "earlier").exists()
    claim(ResultsFolder(tmp_path, other), ["table4", "table5"])
    (aside,) = (tmp_path / "earlier").iterdir()
    assert (aside / "table4.csv").read_text() == "first"


def test_a_corpus_called_after_a_folder_that_is_not_unicode_is_written(tmp_path):
    corpus = folder_for(tmp_path, b"\xbfuk".decode(errors="surrogateescape")).provenance
    folder = ResultsFolder(tmp_path, {**corpus, "versions": {"fsr": "1"}, "engine": {"name": "e"}})
    assert "lab  uk" in write_page([], "report", folder).read_text(encoding="utf-8")
    assert read_record(tmp_path, "report")["corpus"] == corpus["corpus"]


def test_files_that_no_longer_match_go_and_the_user_s_own_stay(tmp_path):
    claim(folder := folder_for(tmp_path, "a"), ["timing", "figure"])
    for name in "timing-tests.csv", "timing.pdf", "figure.pdf", "figure-caption.txt":
        (tmp_path / name).touch()
    claim(folder, ["timing", "figure"])
    assert {file.name for file in tmp_path.iterdir()} == {
        "figure.json",
        "timing.json",
        "timing.pdf",
    }
