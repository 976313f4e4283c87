"""A table as LaTeX floats that need booktabs only, and print any text."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import product, zip_longest

from fsr.report.tables import Cell, Ranked, Row, Table, is_best

_COLUMNS_A_FLOAT = 6
_MOST_NARROW_COLUMNS = 4
_LINES_A_FLOAT = 36
# Characters, after which a line is broken.
_NAME_LENGTH, _TITLE_LENGTH = 26, 14
_LONGEST_NARROW_NAME = 18
# LaTeX measures the table itself. Without graphicx, a wide one reaches into the margin.
_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}"
    r"\fi\fi\usebox0\par"
)
# LaTeX stops once some fifty floats wait for a page.
_MOST_WAITING = 8

_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After the line break that ends a row, these would be read as its arguments.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "γ": r"$\gamma$",
}
# Signs that LaTeX's default font encoding lacks.
_T1_COMMANDS = {
    '"': "textquotedbl",
    **{letter: f"k{{{base}}}" for letter, base in zip("ĄąĘęĮįŲų", "AaEeIiUu", strict=True)},
    **dict(zip("ÐðÞþĐđŊŋ", ["DH", "dh", "TH", "th", "DJ", "dj", "NG", "ng"], strict=True)),
}
# What pdfLaTeX reads as UTF-8 by itself: most Latin letters, and common punctuation.
_KNOWN = re.compile(r"(?![ĦħĸĿŀŉŦŧ])[ -~À-žȘ-ț–—‘’“”…°±§·]")


def as_latex(table: Table, label: str) -> str:
    """One float or, for a table too large for a page, several."""
    texts = (
        cell for row in [table.header, *table.all_rows] for cell in row if isinstance(cell, str)
    )
    is_narrow = len(table.header) <= _MOST_NARROW_COLUMNS
    kind = "table" if is_narrow and max(map(len, texts)) <= _LONGEST_NARROW_NAME else "table*"
    notes = " ".join(map(escape_latex, table.all_notes(shows_bold=True)))
    lines = [r"% Needs \usepackage{booktabs}."]
    floats = product(table.column_blocks([1] * len(table.header), _COLUMNS_A_FLOAT), _pages(table))
    for number, (columns, part) in enumerate(floats):
        if number and not number % _MOST_WAITING:
            lines.append(r"\clearpage")
        lines += [
            rf"\begin{{{kind}}}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape_latex(table.caption)}{' Continued.' if number else ''}}}",
            *([] if number else [rf"\label{{tab:{label}}}"]),
            r"\smallskip",
            r"\sbox0{%",
            *_tabular(part, columns),
            r"\unskip}" + _FIT,
            *([rf"\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}"] if notes else []),
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def as_tabular(table: Table) -> str:
    """Without float, caption and intervals. Its caveats stay, as a last row."""
    columns = range(len(table.header))
    lines = _tabular(table, columns, intervals=False)
    if table.caveats:
        cell = f"@{{}}p{{{max(4 * len(columns), 14)}em}}@{{}}"
        text = " ".join(map(escape_latex, table.caveats))
        lines.insert(-1, rf"\multicolumn{{{len(columns)}}}{{{cell}}}{{\scriptsize {text}\par}} \\")
    words = r"Needs \usepackage{booktabs}.", table.caption, *table.notes
    comments = [f"% {words[0]}", *(f"% {escape_latex(text)}" for text in words[1:])]
    return "\n".join([*comments, *lines]) + "\n"


def as_figure(name: str, caption: str, is_wide: bool) -> str:
    """A float for the figure `name`.pdf, which keeps its size where the page has room."""
    kind = "figure*" if is_wide else "figure"
    lines = [
        r"% Needs \usepackage{graphicx}.",
        rf"\begin{{{kind}}}",
        r"\centering",
        rf"\sbox0{{\includegraphics{{{name}.pdf}}}}",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        rf"\caption{{{escape_latex(caption)}}}",
        rf"\label{{fig:{name}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _lines(text: str, length: int = _NAME_LENGTH) -> list[str]:
    return textwrap.wrap(text, length) or [""]


def _pages(table: Table) -> list[Table]:
    """The last one has the summary."""
    pages: list[list[Row]] = [[]]
    used = 0
    for row in table.rows:
        height = max(len(_lines(text)) + bool(bounds) for text, bounds in map(table.parts, row))
        if used and used + height > _LINES_A_FLOAT:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    *others, last = pages
    return [*(replace(table, rows=rows, summary=()) for rows in others), replace(table, rows=last)]


def _tabular(table: Table, columns: Sequence[int], intervals: bool = True) -> list[str]:
    """Intervals stand below their rates, which keeps three systems within one column."""
    numeric = table.numeric
    shown = {c: [table.parts(row[c])[0].rstrip("*") for row in table.all_rows] for c in columns}
    longest = {column: max(map(len, values)) for column, values in shown.items()}

    def entry(cell: Cell, column: int) -> list[str]:
        value, bounds = table.parts(cell)
        value = value.rstrip("*") if bounds else value
        padding = "0" * (longest[column] - len(value)) if numeric[column] else ""
        first, *others = map(escape_latex, _lines(value))
        first = rf"\textbf{{{first}}}" if is_best(cell) else first
        first += r"\rlap{$^*$}" * (isinstance(cell, Ranked) and cell.is_worse)
        if bounds and intervals:
            others.append(r"\scriptsize" + bounds.replace(" ", r"\,").replace("−", "$-$"))
        return [(padding and rf"\hphantom{{{padding}}}") + first, *others]

    def body(rows: Sequence[Row]) -> list[str]:
        return [line for row in rows for line in _row([entry(row[c], c) for c in columns])]

    titles = (
        _lines(table.header[c], _TITLE_LENGTH if numeric[c] else _NAME_LENGTH) for c in columns
    )
    alignment = "".join("c" if numeric[column] else "l" for column in columns)
    return [
        rf"\begin{{tabular}}{{@{{}}{alignment}}}",
        r"\toprule",
        *_row([[*map(escape_latex, lines)] for lines in titles]),
        r"\midrule",
        *body(table.rows),
        *([r"\midrule", *body(table.summary)] if table.summary else []),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _row(cells: Sequence[Sequence[str]]) -> list[str]:
    """From each cell's lines. The lines of a row stand closer together than rows do."""
    *upper, last = (" & ".join(line) for line in zip_longest(*cells, fillvalue=""))
    return [*(line + r" \\[-2.5pt]" for line in upper), last + (r" \\[1.5pt]" if upper else r" \\")]


def escape_latex(text: str) -> str:
    r"""Other scripts print under XeLaTeX and LuaLaTeX; pdfLaTeX shows their code points.

    >>> print(escape_latex("R&D_1: 95%"))
    R\&D\_1: 95\%
    """
    one_line = " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(map(_escape_character, one_line)))


def _escape_character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character in _T1_COMMANDS:
        return rf"{{\fontencoding{{T1}}\selectfont\{_T1_COMMANDS[character]}}}"
    if _KNOWN.match(character):
        return character
    code_point = f"(U+{ord(character):04X})"
    if not character.isprintable():
        return code_point
    return rf"\ifdefined\Umathchar {character}\else{code_point}\fi{{}}"
