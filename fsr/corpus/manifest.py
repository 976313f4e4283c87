"""The list of a corpus's recordings."""

import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.corpus.discovery import normal_path
from fsr.corpus.files import split_sequence
from fsr.corpus.rows import COLUMNS, MANIFEST, MIRRORED, Row, manifest_rows, path_of
from fsr.corpus.splits import SPLIT_NAMES, Split
from fsr.io.folders import WILDCARD, locate
from fsr.text.labels import LabelReader
from fsr.text.letters import Letters, compose

# A Polish Excel saves TRUE and FALSE in Polish.
_ANSWERS: dict[str, bool | None] = {
    "": None,
    **dict.fromkeys(("true", "yes", "y", "x", "1", "1.0", "tak", "prawda"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "nie", "fałsz"), False),
}


class ManifestRow(NamedTuple):
    id: str
    signer: str
    letters: Letters
    split: Split
    path: Path
    mirrored: bool | None


def read_manifest(manifest: Path) -> tuple[list[ManifestRow], list[str]]:
    """The sound rows, and what is wrong with each of the others."""
    rows = list(manifest_rows(manifest))
    reader = _RowReader(manifest, LabelReader(row.get("label", "") for _, row in rows))
    sound, faults = [], []
    for line, row in rows:
        try:
            sound.append(reader.read(line, row))
        except FsrError as error:
            faults.append(f"{manifest}, line {line}: {error}")
    if not sound and not faults:
        raise FsrError(f"{manifest} lists no recordings. Add a row for each, or run `fsr index`.")
    return sound, faults


def find_row(path: Path) -> tuple[Path, ManifestRow] | None:
    """The nearest manifest above `path` that lists it, and its row there."""
    path = normal_path(path)
    name = compose(path.name).casefold()
    for manifest in filter(Path.is_file, (parent / MANIFEST for parent in path.parents)):
        with suppress(FsrError):  # A recording can be read before its manifest is right.
            rows = list(manifest_rows(manifest))
            reader = _RowReader(manifest, LabelReader(row.get("label", "") for _, row in rows))
            for line, row in rows:
                listed = name in row.get("path", "").casefold() and reader.read(line, row)
                if listed and normal_path(listed.path) == path:
                    return manifest, listed
    return None


def find_manifest(folder: Path) -> Path:
    if folder.is_file() and folder.suffix.lower() in (".csv", ".tsv", ".txt"):
        return folder
    if not folder.is_dir():
        raise FsrError(f"{folder} is not a folder. Give the folder that holds {MANIFEST}.")
    manifest = locate(folder, [MANIFEST])
    if not manifest.is_file():
        raise FsrError(f"{folder} has no {MANIFEST}. Write one with `fsr index`.")
    return manifest


class _RowReader:
    """Checks rows, and remembers what it needs to compare them."""

    def __init__(self, manifest: Path, labels: LabelReader) -> None:
        self._labels = labels
        self._folder = manifest.parent.absolute()
        self._signers: dict[str, str] = {}
        self._seen: dict[str, tuple[int, Split]] = {}

    def read(self, line: int, row: Row) -> ManifestRow:
        for name in COLUMNS:
            if not row.get(name):
                raise FsrError(f"its {name} is empty. Fill it in, or remove the row.")
            if not row[name].isprintable() and "Cc" in map(unicodedata.category, row[name]):
                raise FsrError(
                    f"its {name}, {row[name][:60]!r}, holds a control character. Retype it."
                )
        split = SPLIT_NAMES.get(row["split"].casefold())
        if split is None:
            raise FsrError(f"its split is {row['split']!r}. Write train, test or dev.")
        letters = self._labels.read(row["label"])
        if not 0 < len(letters) <= limits.WORD_LETTERS:
            raise FsrError(
                f"its label has {len(letters):,} letters. Write 1 to {limits.WORD_LETTERS}."
            )
        mirrored = row.get(MIRRORED, "")
        if mirrored.casefold() not in _ANSWERS:
            raise FsrError(f"{MIRRORED} is {mirrored!r}. Write yes or no, or leave it empty.")
        path = path_of(row)
        self._require_new(path, line, split)
        # One signer under two spellings would train the model that leaves them out.
        signer = " ".join(row["signer"].split())
        signer = self._signers.setdefault(signer.casefold(), signer)
        place = self._locate(path)
        return ManifestRow(path, signer, letters, split, place, _ANSWERS[mirrored.casefold()])

    def _require_new(self, path: str, line: int, split: Split) -> None:
        first_line, first_split = self._seen.setdefault(path, (line, split))
        if first_split != split:
            raise FsrError(
                f"{path} is in both splits, {split} and {first_split} (line {first_line}), which "
                "would leak it into the results. Keep one row."
            )
        if first_line != line:
            raise FsrError(f"{path} is already on line {first_line}. Keep one row.")

    def _locate(self, path: str) -> Path:
        whole = self._folder / path
        try:
            if (whole.parent if WILDCARD in whole.name else split_sequence(whole)[0]).exists():
                return whole
            return locate(self._folder, list(Path(path).parts))
        except (OSError, UnicodeError) as error:
            raise FsrError(f"{path[:100]} cannot be opened: {error}.") from error
