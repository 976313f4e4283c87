"""Text files that pass through editors and spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically

DOCUMENTS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls"), "an Excel workbook"),
    **dict.fromkeys((".ods", ".numbers"), "a spreadsheet"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".pages", ".rtf", ".pdf"), "a formatted document"),
}

# Text that a spreadsheet would run as a formula, behind any apostrophes that already guard it.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8 CSV in one step. None is an empty cell; a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(_guard, row) for row in chain([header], rows)
    )
    write_atomically(path, text.getvalue().encode())


def _guard(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def unguard(cell: str) -> str:
    """A cell without the apostrophe that `write_csv` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_text(path: Path) -> str:
    """The text of a list that a user has saved, with any kind of line end as a newline."""
    limits.require_size(path, path.stat().st_size, limits.LIST_BYTES)
    if kind := DOCUMENTS.get(path.suffix.lower()):
        raise FsrError(f'{path} is {kind}. Save it as plain text (in Excel: "CSV UTF-8").')
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise FsrError(
            f'{path} is not UTF-8 text. Save it again as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error
