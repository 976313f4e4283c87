"""What systems answered, from fsr's files, another toolkit's CSV, or HTK's label files."""

import re
import sys
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from fsr.core.errors import FsrError
from fsr.io.htk.labels import MLF_HEADER, read_entries
from fsr.text.letters import format_words
from fsr.text.spreadsheet import read_text
from fsr.text.table import read_table

COLUMNS = ("path", "signer", "reference", "hypothesis")
_OPTIONAL = ("system", "seed", "source", "confidence")
_PYTHON_LIST = re.compile(r"""[(\[](['"].*|np\.str_.*)?[)\]]""")
_MARK = re.compile(r"(^|\s)\([a-z]{2}[^()]*\)$")
_ESCAPED_BYTES = re.compile(r"(\\[0-3][0-7]{2})+")
_LONGEST_LABEL = 1000


class Answer(NamedTuple):
    """As it was typed. A label file has no signer and no reference, and its labels are a list."""

    path: str
    signer: str
    reference: str
    hypothesis: str | list[str]
    seed: int = 0
    source: str = ""
    confidence: str = ""


def read_hypotheses(path: Path) -> dict[str, list[Answer]]:
    """By system. A file that names none has the system ""."""
    with path.open("rb") as file:
        is_mlf = MLF_HEADER.encode() in file.read(64) or path.suffix.lower() == ".mlf"
    systems: dict[str, list[Answer]] = {}
    for system, answer in _label_file(path) if is_mlf else _table(path):
        if max(len(answer.reference), len(answer.hypothesis)) > _LONGEST_LABEL:
            raise FsrError(f"{path} has over {_LONGEST_LABEL:,} letters for {answer.path[:100]}.")
        systems.setdefault(system, []).append(answer)
    if not systems:
        raise FsrError(f"{path} lists no recordings. Add a row for each that was tested.")
    return systems


def _table(path: Path) -> Iterator[tuple[str, Answer]]:
    table = read_table(path, COLUMNS, _OPTIONAL)
    header, width = table.names, table.width
    pick = itemgetter(*(header.index(n) if n in header else width for n in (*COLUMNS, *_OPTIONAL)))
    seeds: dict[str, int] = {}
    place = header.index("hypothesis")
    for line, cells in table.rows():
        if marked := _MARK.search(" ".join([cells[place], *cells[width:]]).strip()):
            raise FsrError(
                f"{path}, line {line}, has the mark {marked[0].strip()}, which `fsr recognize` "
                "prints after a tab. Keep only the text before it, or take `text` from --json."
            )
        if any(cells[width:]):
            raise FsrError(
                f"{path}, line {line}, has more cells than the header. Quote any commas."
            )
        name, signer, reference, hypothesis, system, seed, *others = pick(
            cells + [""] * (width + 1 - len(cells))
        )
        if not (name and signer and reference):
            empty = COLUMNS[[name, signer, reference].index("")]
            raise FsrError(f"{path}, line {line}: its {empty} is empty. Fill it in.")
        # Systems repeat each other's paths and words, which then take memory once.
        reference, hypothesis = _as_label(reference), _as_label(hypothesis)
        name, signer = sys.intern(name), sys.intern(" ".join(signer.split()))
        number = seeds.setdefault(seed, len(seeds)) if seed else 0
        yield (
            system,
            Answer(name, signer, sys.intern(reference), sys.intern(hypothesis), number, *others),
        )


def _as_label(cell: str) -> str:
    """pandas writes a tuple or a list of letters as Python shows it."""
    if not _PYTHON_LIST.fullmatch(cell):
        return cell
    return format_words([tuple(re.findall(r"""['"]([^'"]+)['"]""", cell))])[0]


def _label_file(path: Path) -> Iterator[tuple[str, Answer]]:
    for pattern, lines in read_entries(path, read_text(path)):
        yield "", Answer(_unescaped(pattern), "", "", [_unescaped(_name(line)) for line in lines])


def _name(fields: list[str]) -> str:
    """Up to two times stand before it. A name may be a digit itself."""
    times = 0
    while times < min(2, len(fields) - 1) and fields[times].isdigit():
        times += 1
    return fields[times]


def _unescaped(name: str) -> str:
    """HTK quotes some names, and writes bytes beyond ASCII in octal."""

    def decode(found: re.Match[str]) -> str:
        return bytes(int(code, 8) for code in found[0].split("\\")[1:]).decode(errors="replace")

    return _ESCAPED_BYTES.sub(decode, name.strip("\"'"))
