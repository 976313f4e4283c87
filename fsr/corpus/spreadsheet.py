"""Text files that pass through editors and spreadsheets."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from fsr.errors import FsrError
from fsr.storage import write_atomically

# Text that a spreadsheet would run as a formula, behind any apostrophes that already guard it.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8 CSV in one step. None is an empty cell; a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_guard, row) for row in (header, *rows))
    write_atomically(path, text.getvalue().encode())


def _guard(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unguard(cell: str) -> str:
    """The text that `write_csv` was given for this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, or of a spreadsheet's "Unicode text"."""
    with path.open("rb") as file:
        is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    try:
        return path.read_text(encoding="utf-16" if is_wide else "utf-8-sig")
    except UnicodeError as error:
        raise FsrError(
            f'{path} is not UTF-8 text. Save it again as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error
