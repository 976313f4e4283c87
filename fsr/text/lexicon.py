"""Word lists."""

from pathlib import Path

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.text.letters import Letters, parse_word
from fsr.text.spreadsheet import SEPARATORS, read_rows, read_text

_HEADINGS = {"word", "words", "label", "labels", "acronym", "acronyms", "lexicon", "dictionary"}
# SCH and DZS are letters in some alphabets; anything longer is a word among words.
_LONGEST_LETTER = 3
_OPENING_ROWS = 20


def read_lexicon(path: Path) -> list[Letters]:
    """The distinct words of a file with one word a line, in the file's order.

    Comments (#), a title, a heading and further columns, such as counts, are passed over.
    """
    text = read_text(path)
    if text.count("\n") > limits.LEXICON_WORDS:
        raise FsrError(
            f"{path} has more than {limits.LEXICON_WORDS:,} lines, the limit. "
            "Keep the words that you expect."
        )
    words: dict[Letters, None] = {}
    for line, cell in _word_column(path, text):
        word = parse_word(cell)
        if len(word) > limits.WORD_LETTERS:
            raise FsrError(
                f"{path}, line {line}: the word has {len(word):,} letters; the limit is "
                f"{limits.WORD_LETTERS}. Write one word a line."
            )
        if not cell.isalnum() and not _is_word(word):
            raise FsrError(
                f"{path}, line {line}: {cell!r} is not one word. Write one word a line; spaces "
                "may only separate its letters, as in SZ O K."
            )
        words[word] = None
    if not words:
        raise FsrError(f"{path} holds no words. Write one word a line.")
    return list(words)


def _word_column(path: Path, text: str) -> list[tuple[int, str]]:
    """Each word as typed, with its line number."""
    separator = max(SEPARATORS, key=text.count)
    rows = [row for row in read_rows(path, text, separator) if not row[1][0].startswith("#")]
    if len(rows) > 1 and _is_title(rows[0][1]):
        del rows[0]
    if not rows:
        return []
    # In a table, the heading may stand below a row of group names. In a list, WORD is a word.
    if len(rows) > 1 and not _headed(rows[0][1]) and _is_table_heading(rows[1][1]):
        del rows[0]
    line, first = rows[0]
    if headed := _headed(first):
        column, rows = headed[0], rows[1:]
    elif len(rows) == 1:
        return [(line, cell) for cell in first if cell]
    else:
        column = _first_text_column([cells for _, cells in rows[:_OPENING_ROWS]])
        for line, cells in rows:
            if len(cells) > 2 and all(cell.isalpha() for cell in cells):
                raise FsrError(
                    f"{path}, line {line}: it holds several words. Write one word a line, or "
                    "put the heading 'word' above the column to read."
                )
    return [(line, cells[column]) for line, cells in rows if column < len(cells) and cells[column]]


def _headed(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.casefold() in _HEADINGS]


def _is_table_heading(cells: list[str]) -> bool:
    return bool(_headed(cells)) and sum(cell[:1].isalpha() for cell in cells) > 1


def _is_title(cells: list[str]) -> bool:
    text = next(filter(None, cells))
    is_no_word = text.startswith("sep=") or text.endswith(":") or not _is_word(parse_word(text))
    return is_no_word and not _headed(cells)


def _is_word(word: Letters) -> bool:
    return bool(word) and all(len(c) <= _LONGEST_LETTER and c.isprintable() for c in word)


def _first_text_column(rows: list[list[str]]) -> int:
    """Row numbers or counts may stand to the left of the words."""
    with_text = (n for row in rows for n, cell in enumerate(row) if any(map(str.isalpha, cell)))
    return min(with_text, default=0)
