"""The one reader of tables in text, as people type them and as programs and spreadsheets save them.

Any separator, a title above the header, comments, empty rows and decimal commas are accepted.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from fsr.core.arrays import Doubles
from fsr.core.errors import FsrError
from fsr.text.letters import compose
from fsr.text.spreadsheet import read_text, unguard

Row = tuple[int, list[str]]
"""A line number, and the cells without stray spaces."""
HeaderTest = Callable[[list[str]], bool]

FRAME = re.compile(r"frames?(_?(id|idx|index|no|num|number))?")
TIME = re.compile(r"(?:t|times?|time_?stamps?)(?:_?(?P<unit>[mun]?s|sec|seconds))?")
COUNTER = re.compile(rf"|index|unnamed_\d+|{FRAME.pattern}|{TIME.pattern}")
"""These match a `plain_name`. pandas and R leave the column of row numbers without a name."""

_SEPARATORS = ";\t|, "
_OPENING_ROWS = 30
_CLOSING_LINES = 50
_MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
_WORD = re.compile(r"(?!(nan?|n/a|null|none|inf)$)[^\W\d]", re.IGNORECASE)
_SPACED_NUMBERS = re.compile(r"[^ :]*\d( +[-+−]?\d[^ :]*(?<=\d))+")
_QUOTED = re.compile(r'"[^"]*"')
_THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2},\d{3}")


def plain_name(typed: str) -> str:
    """A column's name, whatever its letter case and punctuation.

    >>> plain_name("# Time (ms)"), plain_name("Frame-ID")
    ('time_ms', 'frame_id')
    """
    return re.sub(r"[\W_]+", "_", typed.casefold()).strip("_")


def read_table(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> "TextTable":
    """A table that must have these `columns`.

    They and the `optional` ones get the spelling given here. Other names stay as they were typed.
    """
    nearest: set[str] = set()

    def has_columns(cells: list[str]) -> bool:
        nonlocal nearest
        nearest = max(nearest, set(map(plain_name, cells)) & set(columns), key=len)
        return nearest == set(columns)

    table = TextTable(path, compose(read_text(path)), has_columns)
    if not table.names:
        missing = ", ".join(name for name in columns if name not in nearest)
        raise FsrError(
            f"{path} has no column called {missing}. Start it with the line {','.join(columns)}"
        )
    known = (*columns, *optional)
    table.names = [plain_name(n) if plain_name(n) in known else n for n in table.names]
    if twice := [name for name in known if table.names.count(name) > 1]:
        raise FsrError(f"{path} has two columns called {twice[0]}. Rename or remove one.")
    return table


class TextTable:
    """`names` is the header as it was typed, and is empty if there is none.

    The header is the first row that `is_header`; by default, one of words above numbers.
    """

    def __init__(
        self, path: Path, text: str, is_header: HeaderTest | None = None, *, spaces: bool = True
    ) -> None:
        """Without `spaces`, spaces never separate the columns."""
        self.path = path
        self._lines = [line.strip(" ") for line in text.rstrip("\n").split("\n")]
        likeliest, *others = _separators(self._lines, spaces)
        # A header that is known by its names shows the separator better than the rows do.
        for separator in (likeliest, *others, likeliest) if is_header else (likeliest,):
            self._separator = separator
            uncommented = (line.removeprefix("# ") for line in self._lines)
            top = [row for row in islice(self._parse(uncommented), _OPENING_ROWS) if any(row[1])]
            self._sample = top[-1][1] if top else self._lines[0].split(separator)
            headers = (row for row in top if (is_header or self._heads_numbers)(row[1]))
            self._start, self.names = next(headers, (0, []))
            if self.names:
                break
        self.width = len(self.names or self._sample)

    def rows(self) -> Iterator[Row]:
        """Those below the header that hold anything, filled up to its width."""
        header = list(map(plain_name, self.names))
        first = self.names[0].casefold() if self.names else None
        for line, cells in self._parse(self._lines[self._start :], self._start):
            # Files that were joined end to end repeat their header.
            is_header = (
                cells and cells[0].casefold() == first and header == [*map(plain_name, cells)]
            )
            if any(cells) and not is_header:
                yield line, cells + [""] * (self.width - len(cells))

    def texts(self, column: int) -> list[str]:
        """A cell for each row of `numbers`."""
        return [cells[column].strip() for cells in self._cells]

    def is_text(self, column: int) -> bool:
        is_word = _WORD.match("".join(self._sample[column : column + 1]))
        return bool(is_word) and all(map(_WORD.match, filter(None, self.texts(column))))

    def numbers(self, columns: Sequence[int]) -> Doubles:
        """(rows, columns), with NaN for a missing cell."""
        lines, separator = self._body.values(), self._separator
        if {'"' in line or line.count(separator) + 1 - self.width for line in lines} == {0}:
            with suppress(ValueError):
                return np.loadtxt(list(lines), float, None, separator, usecols=columns, ndmin=2)
        values = np.empty((len(lines), len(columns)))
        with_commas: dict[int, list[str]] = {}
        for row, (line, cells) in enumerate(zip(self._body, self._cells, strict=True)):
            typed = [cells[column] or "nan" for column in columns]
            try:
                values[row] = list(map(float, typed))
            except ValueError:
                values[row] = [self._number(cell.strip(), line) for cell in typed]
                with_commas[line] = [cell for cell in typed if "," in cell]
        if any(with_commas.values()):
            self._require_decimal_commas(with_commas, columns)
        return values

    @cached_property
    def _body(self) -> dict[int, str]:
        """By line number. Bare separators are a row too, unless a column counts the rows."""
        is_counted = any(name and COUNTER.fullmatch(plain_name(name)) for name in self.names)
        lines = self._lines[self._start :]
        if any(line.count('"') % 2 for line in lines):  # A quoted note may have several lines.
            lines = _QUOTED.sub(lambda cell: cell[0].replace("\n", " "), "\n".join(lines)).split(
                "\n"
            )
        body = {
            number: line
            for number, line in enumerate(lines, self._start + 1)
            if line.strip(self._separator if is_counted else "")
            and not line.startswith(("# ", "```"))
        }
        # Spreadsheets pad a table with such lines. At the end, they are no rows.
        padding = takewhile(lambda number: not body[number].strip(self._separator), reversed(body))
        for number in list(padding):
            del body[number]
        return body

    @cached_property
    def _cells(self) -> list[list[str]]:
        rows = []
        for number, line in self._body.items():
            is_plain = '"' not in line and self._separator != " "
            cells = line.split(self._separator) if is_plain else next(self._parse([line]))[1]
            if any(map(str.strip, cells[self.width :])):
                raise FsrError(
                    f"{self.path}, line {number} has more than {self.width} cells. "
                    "With decimal commas, separate the columns by semicolons."
                )
            rows.append(cells + [""] * (self.width - len(cells)))
        return rows

    def _parse(self, lines: Iterable[str], above: int = 0) -> Iterator[Row]:
        unfenced = ("\n" if line.startswith("```") else f"{line}\n" for line in lines)
        reader = csv.reader(unfenced, delimiter=self._separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield above + reader.line_num, [unguard(cell.strip()) for cell in cells]
        except csv.Error as error:
            raise FsrError(
                f"{self.path} cannot be read at line {above + reader.line_num}: {error}. "
                "Look for a quotation mark that is never closed."
            ) from error

    def _heads_numbers(self, cells: list[str]) -> bool:
        """Mostly words, and not a longer title; or else the 0, 1, 2… that pandas writes."""
        digits = [cell for cell in cells if cell.isdigit()]
        if digits == [*map(str, range(max(len(digits), 2)))] and "." not in "".join(cells):
            return len(digits) > 9 or not cells[0] or "." in "".join(self._sample)
        words = sum(bool(_WORD.match(cell)) for cell in cells) + (cells[0] in ("", "#"))
        return len(self._sample) / 2 < words <= len(self._sample) or words > 40

    def _number(self, cell: str, line: int) -> float:
        if cell.lower() in _MISSING:
            return np.nan
        try:
            return float(cell.replace(",", ".").replace("−", "-"))
        except ValueError as error:
            is_grouped = re.fullmatch(r"[-−]?\d+(\D\d{3})+([.,]\d+)?", cell)
            advice = "Save it without marks for thousands" if is_grouped else "Correct it"
            raise FsrError(
                f"{self.path}, line {line}: {cell[:30]!r} is not a number. {advice}."
            ) from error

    def _require_decimal_commas(self, found: dict[int, list[str]], columns: Sequence[int]) -> None:
        """Beside decimal points, or as the only fractions among whole numbers, they may be none."""
        cells = [row[column].strip() for row in self._cells for column in columns]
        are_groups = all(_THOUSANDS.fullmatch(c.strip()) for row in found.values() for c in row)
        if any("." in cell for cell in cells) or (are_groups and any(map(str.isdigit, cells))):
            line, cell = next((line, row[0]) for line, row in found.items() if row)
            raise FsrError(
                f"{self.path}, line {line}: the comma in {cell} may mark decimals or thousands. "
                "Save all numbers with one decimal mark, and no marks for thousands."
            )


def _separators(lines: list[str], spaces: bool) -> list[str]:
    """First those that most lines have. The last lines are free of titles."""
    last = [line for line in lines[-_CLOSING_LINES:] if line]
    marks = _SEPARATORS if spaces else _SEPARATORS.strip(" ")
    # Between digits, in columns that spaces separate, a comma is a decimal mark.
    if spaces and last and _SPACED_NUMBERS.fullmatch(last[-1]):
        marks = marks.replace(", ", " ,")
    shares = {mark: sum(mark in line for line in last) / max(len(last), 1) for mark in marks}
    return sorted(marks, key=lambda mark: -1 if shares[mark] > 0.5 else -shares[mark])
