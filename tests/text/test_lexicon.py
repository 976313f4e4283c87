import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.corpus import read_lexicon
from fsr.text.letters import format_label, parse_label

CLEAN = "NATO\nŻÓŁW\nSZ O K\nNA\n007\n"
WORDS = [tuple("NATO"), tuple("ŻÓŁW"), ("SZ", "O", "K"), ("N", "A"), tuple("007")]
SAVED = {
    "clean": CLEAN,
    "notepad": "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
    "lower case and repeats": CLEAN.lower() + CLEAN,
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "invisible marks": CLEAN.replace("T", "T\u200b"),
    "title": "Polish acronyms\n\n# checked\n" + CLEAN,
    "heading": "Our words\nWord\n" + CLEAN,
    "counts": CLEAN.replace("\n", "\t12\n"),
    "excel": "Word list;;\nnr;Word;note\n" + "".join(f"1;{w};fine\n" for w in CLEAN.splitlines()),
    "row numbers": "".join(f'{n},"{word}"\n' for n, word in enumerate(CLEAN.splitlines())),
    "remarks": CLEAN.replace("\n", " # seen, twice\n"),
    "numbered": "".join(f"{n}. {word}\n" for n, word in enumerate(CLEAN.splitlines(), 9)),
    "numbered tightly": "1)" + CLEAN.replace("\nŻ", "\n2.Ż").replace("\nS", "\n(3) S"),
    "bullets": "".join(f"- {word}\n" for word in CLEAN.splitlines()),
    "heading in small letters": "label\n" + CLEAN,
    "capitals": "sep=;\nWORD;COUNT\n" + CLEAN.replace("\n", ";3\n"),
    "one line": CLEAN.replace("\n", ", "),
}


def lexicon_of(folder, text):
    (folder / "words.txt").write_bytes(text.encode())
    return read_lexicon(folder / "words.txt")


@pytest.mark.parametrize("way", SAVED)
def test_lexicons_as_people_save_them(tmp_path, way):
    assert lexicon_of(tmp_path, SAVED[way]) == WORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "holds no words"),
        ("PAN\nNATO ASL\n", "line 2: 'NATO ASL' is not one word"),
        ("PAN, PAP, PIS\nPO, RP\n", "line 1: it holds several words"),
        ("NEW YORK\nPAN\nPO\n", "line 1: 'NEW YORK' is not one word"),
        ("NEW YORK\n\nPAN\nPO\nRP", "line 1: 'NEW YORK' is not one word"),
        ("New York\n\nRome\n\nOslo\n\nBern", "line 1: 'New York' is not one word"),
        ("PAN\nNEW CAR\nNEW DOG\n", "line 2: 'NEW CAR' is not one word"),
        ("LABEL\nPAN\n", "line 1: 'LABEL' may be a heading or a word"),
        ("word\npan\n", "line 1: 'word' may be a heading or a word"),
        ("PAN,PO\nNATO\n", "line 1: it holds several words"),
        ("NATO\npan;po\n", "line 2: it holds several words"),
        ("PAN,PO\nRP,NATO\n", "line 1: it holds several words"),
        ("LABEL,PO\nPAN,RP\n", "line 1: 'LABEL' may be a heading or a word"),
        ("PAN,noun\nPO,noun\n", "line 1: it holds several words"),
        ("Spring:\nPO\nPAN", "line 1: .* # before a title"),
        ("PAN:\nPO\n", "line 1: 'PAN:' is not one word"),
        ("PAN|PO\nNATO\n", "line 1: it holds several words"),
        ("PAN\nRP 12\n", "line 2: 'RP 12' is not one word"),
        ("PAN (a note)\nPO\n", "line 1: .* is not one word"),
        ("word;count\nPAN;3\nPO;4\nTotal;7\n;\n", "line 4: 'Total' may be a row of sums"),
        ("word,count\nMy own word list,3\nPO,4\n", "line 2: .* is not one word"),
        ("A" * 101, "101 letters"),
        ("A\n" * (limits.LEXICON_WORDS + 1), "more than 1,000,000 lines"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(FsrError, match=message):
        lexicon_of(tmp_path, text)


letters = st.sampled_from(["A", "Ż", "7", "SZ", "DŻ", "ẞ", "Q\u0301"])


@given(st.lists(st.lists(letters, min_size=2, max_size=9).map(tuple), min_size=1, unique=True))
def test_round_trip(tmp_path_factory, words):
    text = "\n".join(map(format_label, words))
    assert lexicon_of(tmp_path_factory.mktemp("lexicon"), text) == words


def test_a_letter_stays_one_letter():
    assert parse_label("aßq\u0301") == ("A", "ẞ", "Q\u0301")


def test_a_heading_below_a_title_is_found_but_the_word_word_stays(tmp_path):
    file = tmp_path / "words.csv"
    file.write_text("Our list,\nword,count\nPO,3\n")
    assert read_lexicon(file) == [("P", "O")]
    file.write_text("PO,3\nWORD,4\n")
    assert read_lexicon(file) == [("P", "O"), tuple("WORD")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("PAN,PO", ["PAN", "PO"]),
        ("LABEL,PAN,PO", ["LABEL", "PAN", "PO"]),
        ("LABEL,3\nPAN,4", ["LABEL", "PAN"]),
        ("PAN\nword\nPO", ["PAN", "WORD", "PO"]),
        ("# Words\nPO\nLABEL", ["PO", "LABEL"]),
        ("word, cat, dog", ["WORD", "CAT", "DOG"]),
        ("word,note\nPAN,noun\nPO,", ["PAN", "PO"]),
        ("PAN,3\nTOTAL,2\nPO,4", ["PAN", "TOTAL", "PO"]),
        ("1,PAN\n2,TOTAL", ["PAN", "TOTAL"]),
        ("-PAN\n-PO", ["PAN", "PO"]),
        ("LABEL", ["LABEL"]),
    ],
)
def test_no_word_is_lost(tmp_path, text, words):
    assert lexicon_of(tmp_path, text) == list(map(tuple, words))


def test_letters_with_long_names(tmp_path):
    assert lexicon_of(tmp_path, "ALEF BET\nBET ALEF") == [("ALEF", "BET"), ("BET", "ALEF")]
    assert lexicon_of(tmp_path, "[ALEF] [BET]") == [("ALEF", "BET")]


def test_a_document_is_named(tmp_path):
    (tmp_path / "words.rtf").write_text(r"{\rtf1 PAN}")
    with pytest.raises(FsrError, match=r"words\.rtf is a formatted document"):
        read_lexicon(tmp_path / "words.rtf")


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", "word,count\n"), ("a.csv", "Label;Meaning"), ("a.csv", "word")]
)
def test_a_header_alone_is_no_list_of_words(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(FsrError, match="holds no words"):
        read_lexicon(tmp_path / name)
