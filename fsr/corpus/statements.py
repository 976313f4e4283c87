"""What `corpus.toml` files say: which of them apply to a recording, and reading and writing one."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cache, reduce
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from fsr.core.notes import say_once
from fsr.core.settings import read_settings
from fsr.core.storage import write_atomically
from fsr.corpus.description import DESCRIPTION, LENS, CorpusDescription, Keys, Origin, describe
from fsr.corpus.rows import MANIFEST
from fsr.io.folders import normal_path

# Notepad adds .txt, and Windows then hides it.
_SPELLINGS = (DESCRIPTION, "Corpus.toml", "corpus.TOML", "CORPUS.TOML", "corpus.toml.txt")
_MARKS: dict[Origin, str] = {"marked": "assumed", "read": "from the files"}
"""The comments behind the lines that fsr wrote, which are no statements of the user's."""


class Statement(NamedTuple):
    key: str
    value: Any
    origin: Origin = "stated"


Statements = tuple[Statement, ...]


def stating(keys: Keys, origin: Origin = "stated") -> Statements:
    """Of the keys that have a value."""
    return tuple(Statement(key, value, origin) for key, value in keys.items() if value is not None)


def description_of(statements: Statements) -> CorpusDescription:
    return describe({key: value for key, value, _ in statements})


def overlaid(outer: Statements, inner: Statements) -> Statements:
    """The inner statements win. Another camera takes nothing from the outer one's lens."""
    replaced = {one.key for one in inner}
    if any(one.key in LENS[:2] and one not in outer for one in inner):
        replaced |= {*LENS, "camera.frame_size"}
    return (*(one for one in outer if one.key not in replaced), *inner)


def statements_above(path: Path) -> Statements:
    """For a recording that is given alone, or for all that a folder holds."""
    return _joined(_files_above(path))


def statements_of_corpus(
    folder: Path, paths: Sequence[Path]
) -> tuple[Statements, list[Statements]]:
    """For the corpus whose manifest is in `folder`, and for each of its recordings."""
    folder, paths = normal_path(folder), list(map(normal_path, paths))
    own = [file] if (file := description_in(folder)) else []
    root = folder
    if paths and not any(path.is_relative_to(folder) for path in paths):
        # The manifest lies apart from the data, and its own file overrides the data's.
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        root = Path(*(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)))
    whole = _joined([*_files_above(root, said=not own), *own] if root != folder or not own else own)
    ends = {root, *root.parents}

    @cache
    def within(path: Path) -> Statements:
        if path in ends or path == path.parent:
            return whole
        outer, file = within(path.parent), path.is_dir() and description_in(path)
        return overlaid(outer, read_statements(file)) if file else outer

    return whole, list(map(within, paths))


def description_in(folder: Path) -> Path | None:
    files = (f"{folder}{os.sep}{name}" for name in _SPELLINGS)
    return next(map(Path, filter(os.path.isfile, files)), None)


def nearest_description(path: Path) -> Path | None:
    return next(reversed(_files_above(path, said=False)), None)


def _files_above(path: Path, said: bool = True) -> list[Path]:
    """Outermost first: all those of the corpus in whose folder `path` lies, or else the nearest."""
    path, found = normal_path(path), []
    for file in filter(None, map(description_in, (path, *path.parents))):
        found.append(file)
        if (file.parent / MANIFEST).is_file():
            break
    else:
        found = found[:1]
    if said and found and found[-1].parent not in (path, path.parent):
        say_once(f"note: {found[-1]} is used, since it lies above the recordings.")
    return found[::-1]


def _joined(files: Iterable[Path]) -> Statements:
    return reduce(overlaid, map(read_statements, files), ())


def read_statements(file: Path) -> Statements:
    keys = read_settings(file, CorpusDescription).stated()
    text = file.read_text(encoding="utf-8-sig")
    origins: dict[str, Origin] = {}
    for origin, mark in _MARKS.items():
        rest, count = re.subn(rf"(?m)^[^#=\n]+=.*#[ \t]*{mark}[ \t]*$", "", text)
        if count:
            unmarked = CorpusDescription.model_validate(tomllib.loads(rest)).stated()
            origins |= dict.fromkeys(keys.keys() - unmarked.keys(), origin)
    return tuple(Statement(key, value, origins.get(key, "stated")) for key, value in keys.items())


def write_description(
    path: Path, keys: Keys, assumed: Collection[str] = (), text: str = ""
) -> None:
    """Write `text`, which is TOML, with `keys` added. Those that are `assumed` are marked so."""
    import tomlkit

    document = tomlkit.parse(text)
    for key, value in keys.items():
        heading, _, name = key.rpartition(".")
        typed = next((table for table in document if table.lower() == heading), heading)
        item = tomlkit.item(list(value) if isinstance(value, tuple) else value)
        if isinstance(item, tomlkit.items.Array):
            item.multiline(len(item) > 2)
        table = document.setdefault(typed, tomlkit.table()) if heading else document
        # A comment would break a table that is written on one line.
        if key in assumed and not isinstance(table, tomlkit.items.InlineTable):
            item.comment(_MARKS["marked"])
        table[name] = item
    write_atomically(path, document.as_string().encode())
