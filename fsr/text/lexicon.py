"""Word lists."""

import re
from pathlib import Path

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.text.letters import Letters, find_phrases, parse_text, parse_word
from fsr.text.spreadsheet import read_text
from fsr.text.table import Row, TextTable, read_table

_HEADINGS = {"word", "words", "label", "labels", "acronym", "acronyms", "lexicon", "dictionary"}
_OTHER_COLUMNS = {"count", "counts", "frequency", "freq", "rank", "id", "note", "notes"}
_COMMENT = re.compile(r"(?m)(^[ \t\"]*|(?<=\s))#.*|\A\"?sep=.*")
_LIST_MARK = re.compile(
    r"(?m)^ *(?:\(?\d+[.)](?:[^\S\n]+|(?=[^\W\d]))|[*+][^\S\n]+|[-•·–](?:[^\S\n]+|(?=[^\W\d])))"
)
_FEWEST_WORDS_OF_A_TITLE = 4
_NOT_IN_A_WORD = re.compile(r"[,;:/|\"“”<>{}\\()\[\]=]|^[\'‘*]")


def read_lexicon(path: Path | str, is_text: bool = False) -> list[Letters]:
    """The distinct words of a list, or of a table's column, in the file's order.

    If it `is_text`, each line is a phrase, and all its characters count.
    """
    path = Path(path)
    text = read_text(path)
    if text.count("\n") > limits.LEXICON_WORDS:
        raise FsrError(
            f"{path} has more than {limits.LEXICON_WORDS:,} lines, the limit. "
            "Keep the words that you expect."
        )
    if is_text:
        return _phrases(path, text)
    typed, is_headed = _typed_words(path, _LIST_MARK.sub("", _COMMENT.sub("", text)))
    phrases = find_phrases(cell for _, cell in typed)
    if not is_headed and typed[1:] and typed[0][1] in phrases and _is_title(typed[0][1]):
        del typed[0]
    words: dict[Letters, None] = {}
    for line, cell in typed:
        word = parse_word(cell)
        if len(word) > limits.WORD_LETTERS:
            raise FsrError(
                f"{path}, line {line}: the word has {len(word):,} letters; the limit is "
                f"{limits.WORD_LETTERS}. Write one word a line."
            )
        if not cell.isalnum() and (cell in phrases or not _is_word(word)):
            raise FsrError(
                f"{path}, line {line}: {cell!r} is not one word. Write one word a line, and # "
                "before a title or a remark. Spaces separate letters, as in SZ O K."
            )
        words[word] = None
    if not words:
        raise FsrError(f"{path} holds no words. Write one word a line.")
    return list(words)


def _phrases(path: Path, text: str) -> list[Letters]:
    lines = text.splitlines()
    if path.suffix.lower() in (".csv", ".tsv"):
        table = read_table(path, ["phrase"])
        lines = [cells[table.names.index("phrase")] for _, cells in table.rows()]
    if not (phrases := list(dict.fromkeys(filter(None, map(parse_text, lines))))):
        raise FsrError(f"{path} holds no phrases. Write one phrase a line.")
    if (most := max(map(len, phrases))) > limits.WORD_LETTERS:
        raise FsrError(
            f"{path} has a phrase of {most:,} symbols; the limit is {limits.WORD_LETTERS}."
        )
    return phrases


def _typed_words(path: Path, text: str) -> tuple[list[tuple[int, str]], bool]:
    """The column under a heading, or else the only one with letters; and whether it has one.

    Each word comes after its line number.
    """
    rows = list(TextTable(path, text, lambda _: False, spaces=False).rows())
    if len(rows) == 1:
        ((line, cells),) = rows
        is_header = _is_header(path, list(filter(None, cells)))
        return [(line, cell) for cell in cells if cell and not is_header], is_header
    start, column = _heading(path, rows) or (0, _only_column(path, rows))
    for line, cells in rows[-1:]:
        word = "".join(cells[column:][:1])
        if word.casefold() in ("total", "sum") and any(
            cell[:1].isdigit() for cell in cells[column:]
        ):
            raise FsrError(
                f"{path}, line {line}: {word!r} may be a row of sums or a word. Remove that row, "
                "or move the word further up."
            )
    return [(line, cells[column]) for line, cells in rows[start:] if any(cells[column:][:1])], bool(
        start
    )


def _heading(path: Path, rows: list[Row]) -> tuple[int, int] | None:
    """The row below the heading, and its column. Only titles may stand above it."""
    for at, (line, cells) in enumerate(rows[:-1]):
        filled = list(filter(None, cells))
        name = next((cell for cell in filled if cell.casefold() in _HEADINGS), None)
        if name and all(map(_has_letters, filled)):
            column, below = cells.index(name), rows[at + 1][1]
            word = "".join(below[column:][:1])
            is_alike = (name.isupper(), name.islower()) == (word.isupper(), word.islower())
            is_table = filled[1:] or path.suffix.lower() in (".csv", ".tsv")
            heads_numbers = not all(map(_has_letters, filter(None, below)))
            if is_alike and not heads_numbers and (name.isupper() or not is_table):
                raise FsrError(
                    f"{path}, line {line}: {name!r} may be a heading or a word. Put # before a "
                    "heading, or move the word further down."
                )
            return at + 1, column
        if not find_phrases(filled[:1]):
            break
    return None


def _is_header(path: Path, cells: list[str]) -> bool:
    """Whether a lone row heads an empty table, and is no list of words on one line."""
    names = {cell.casefold() for cell in cells}
    is_table = path.suffix.lower() in (".csv", ".tsv") or not names.isdisjoint(_OTHER_COLUMNS)
    return is_table and not names.isdisjoint(_HEADINGS)


def _only_column(path: Path, rows: list[Row]) -> int:
    """Row numbers or counts may stand beside the words."""
    columns: set[int] = set()
    for line, cells in rows:
        columns.update(at for at, cell in enumerate(cells) if _has_letters(cell))
        if len(columns) > 1:
            raise FsrError(
                f"{path}, line {line}: it holds several words. Write one word a line and # before "
                "a title, or put the heading 'word' above the column to read."
            )
    return min(columns, default=0)


def _is_title(phrase: str) -> bool:
    """NEW YORK above other words is none."""
    parts = phrase.casefold().split()
    is_prose = len(parts) >= _FEWEST_WORDS_OF_A_TITLE and not phrase.isupper()
    return is_prose or not {"list", *_HEADINGS}.isdisjoint(parts)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _is_word(word: Letters) -> bool:
    text = "".join(word)
    return bool(text) and text.isprintable() and not _NOT_IN_A_WORD.search(text)
