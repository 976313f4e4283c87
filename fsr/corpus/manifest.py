"""The list of a corpus's recordings."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from fsr.core import limits
from fsr.core.errors import FsrError
from fsr.core.storage import folder_name
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import open_source
from fsr.corpus.governing import describe
from fsr.corpus.hand_only import holds_clouds, tell_segmented
from fsr.corpus.records import Corpus, Recording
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


class _Listed(NamedTuple):
    """A sound row."""

    path: str
    signer: str
    letters: Letters
    split: Split
    place: Path
    mirrored: bool | None


def open_corpus(folder: Path) -> Corpus:
    """The corpus that `folder/manifest.csv` lists. Its frames are read when asked for."""
    corpus, faults = survey_corpus(folder)
    if len(faults) > 1:
        raise FsrError(f"{faults[0]} `fsr check` lists {len(faults) - 1} more such problems.")
    if faults:
        raise FsrError(faults[0])
    return corpus


def survey_corpus(folder: Path) -> tuple[Corpus, list[str]]:
    """The corpus of the manifest's sound rows, and what is wrong with each of the others."""
    manifest = _find_manifest(folder)
    rows = list(manifest_rows(manifest))
    reader = _RowReader(manifest, LabelReader(row.get("label", "") for _, row in rows))
    listed, faults = [], []
    for line, row in rows:
        try:
            listed.append(reader.read(line, row))
        except FsrError as error:
            faults.append(f"{manifest}, line {line}: {error}")
    if not listed and not faults:
        raise FsrError(f"{manifest} lists no recordings. Add a row for each, or run `fsr index`.")
    places = [one.place for one in listed]
    description = describe(manifest.parent, *places[:1]) or CorpusDescription()
    if description.camera.mirrored and {one.mirrored for one in listed} == {True, None}:
        faults.append(
            f"{manifest} marks some recordings as mirrored, but corpus.toml already mirrors all. "
            "The column overrides corpus.toml: write no where the frames should stay as they are."
        )
    settled = tell_segmented(places, description)
    if settled.segmented and places and not holds_clouds(places[0]):
        description = settled  # A model's streams take depth frames, and must read them alike.
    ways = {None: settled, True: settled.mirror(True), False: settled.mirror(False)}
    recordings = tuple(
        Recording(path, signer, letters, split, open_source(place, ways[mirrored]))
        for path, signer, letters, split, place, mirrored in listed
    )
    name = " ".join(compose(description.name or "").split()) or folder_name(manifest.parent)
    return Corpus(name, recordings, description.synthetic, description, manifest.parent), faults


def _find_manifest(folder: Path) -> Path:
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

    def read(self, line: int, row: Row) -> _Listed:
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
        return _Listed(path, signer, letters, split, place, _ANSWERS[mirrored.casefold()])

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
            if (whole.parent if WILDCARD in whole.name else whole).exists():
                return whole
            return locate(self._folder, list(Path(path).parts))
        except (OSError, UnicodeError) as error:
            raise FsrError(f"{path[:100]} cannot be opened: {error}.") from error
