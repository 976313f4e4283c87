"""The list of a corpus's recordings."""

import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.core.notes import say_once
from fsr.core.phrases import some_of
from fsr.corpus.files import split_sequence
from fsr.corpus.rows import (
    COLUMNS,
    MANIFEST,
    MIRRORED,
    SIDE,
    SOURCE,
    Row,
    further_columns,
    manifest_rows,
    path_of,
)
from fsr.corpus.splits import SPLIT_NAMES, Split
from fsr.io.folders import WILDCARD, Folders, locate
from fsr.text.letters import Letters, label_reader
from fsr.text.spreadsheet import DOCUMENTS

_ANSWERS: dict[str, bool | None] = {
    "": None,
    **dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0"), False),
}
_SIDES = {"": None, "left": "left", "l": "left", "right": "right", "r": "right"}


class ManifestRow(NamedTuple):
    id: str
    signer: str
    letters: Letters
    split: Split
    path: Path
    mirrored: bool | None = None
    origin: str = ""
    side: str | None = None


def read_manifest(manifest: Path, is_text: bool = False) -> tuple[list[ManifestRow], list[str]]:
    """The sound rows, and each other one's fault."""
    if not (rows := dict(manifest_rows(manifest))):
        raise FsrError(f"{manifest} lists no recordings. Add a row for each, or run `fsr index`.")
    unused = [
        name for name in further_columns(rows.values()) if name not in (MIRRORED, SIDE, SOURCE)
    ]
    if unused:
        say_once(
            f"note: {manifest} has columns that fsr does not use: {some_of(unused)}. "
            f"It reads {', '.join(COLUMNS)}, {MIRRORED} and {SIDE}."
        )
    labels = label_reader((row.get("label", "") for row in rows.values()), is_text)
    folder, sound, faults = manifest.parent.absolute(), [], []
    first_listed: dict[str, tuple[int, Split]] = {}
    signers: dict[str, str] = {}
    place = partial(_locate, Folders(), folder)
    for line, row in rows.items():
        try:
            listed = read_row(row, labels, place, signers)
            _require_new(listed, line, *first_listed.setdefault(listed.id, (line, listed.split)))
            sound.append(listed)
        except FsrError as error:
            faults.append(f"{manifest}, line {line}: {error}")
    return sound, faults


def find_manifest(folder: Path) -> Path:
    if folder.is_file() and folder.suffix.lower() in (".csv", ".tsv", ".txt", *DOCUMENTS):
        return folder
    if not folder.is_dir():
        raise FsrError(f"{folder} is not a folder. Give the folder that holds {MANIFEST}.")
    manifest = locate(folder, [MANIFEST])
    if manifest.is_file():
        return manifest
    # It may be a workbook, which reading it will say, or text under another suffix.
    others = sorted(file for file in folder.iterdir() if file.name.lower().startswith("manifest."))
    if not others:
        raise FsrError(f"{folder} has no {MANIFEST}. Write one with `fsr index`.")
    next(manifest_rows(others[0]), None)
    raise FsrError(f"{folder} has {others[0].name}, but no {MANIFEST}. Rename it.")


def read_row(
    row: Row,
    labels: Callable[[str], Letters],
    place: Callable[[str], Path],
    signers: dict[str, str],
) -> ManifestRow:
    for name in COLUMNS:
        if not row.get(name):
            raise FsrError(f"its {name} is empty. Fill it in, or remove the row.")
        if not row[name].isprintable() and "Cc" in map(unicodedata.category, row[name]):
            raise FsrError(f"its {name}, {row[name][:60]!r}, holds a control character. Retype it.")
    split = SPLIT_NAMES.get(row["split"].casefold())
    if split is None:
        raise FsrError(f"its split is {row['split']!r}. Write train, test or dev.")
    letters = labels(row["label"])
    if not 0 < len(letters) <= limits.WORD_LETTERS:
        raise FsrError(f"its label has {len(letters):,} letters. Write 1 to {limits.WORD_LETTERS}.")
    mirrored = row.get(MIRRORED, "")
    if mirrored.casefold() not in _ANSWERS:
        raise FsrError(f"{MIRRORED} is {mirrored!r}. Write yes or no, or leave it empty.")
    if (side := row.get(SIDE, "").casefold()) not in _SIDES:
        raise FsrError(f"its side is {row[SIDE]!r}. Write left or right, or leave it empty.")
    # One signer under two spellings would train the model that leaves them out.
    signer = " ".join(row["signer"].split())
    signer = signers.setdefault(signer_key(signer), signer)
    path = path_of(row)
    return ManifestRow(
        path,
        signer,
        letters,
        split,
        place(path),
        _ANSWERS[mirrored.casefold()],
        row.get(SOURCE, ""),
        _SIDES[side],
    )


def signer_key(signer: str) -> str:
    visible = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", signer)))
    return visible.casefold().rstrip(".,;")


def _require_new(row: ManifestRow, line: int, first_line: int, first_split: Split) -> None:
    if first_split != row.split:
        raise FsrError(
            f"{row.id} is in both splits, {row.split} and {first_split} (line {first_line}), "
            "which would leak it into the results. Keep one row."
        )
    if first_line != line:
        raise FsrError(f"{row.id} is already on line {first_line}. Keep one row.")


def _locate(folders: Folders, folder: Path, path: str) -> Path:
    whole = folder / path
    try:
        if (whole.parent if WILDCARD in whole.name else split_sequence(whole)[0]).exists():
            return whole
        return folders.locate(folder, list(Path(path).parts))
    except (OSError, UnicodeError) as error:
        raise FsrError(f"{path[:100]} cannot be opened: {error}.") from error
