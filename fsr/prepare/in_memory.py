"""Arrays and their labels, as a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from fsr.core.errors import FsrError
from fsr.core.settings import read_settings
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import ManifestRow, read_row
from fsr.corpus.records import UNKNOWN_SIGNER, Corpus
from fsr.corpus.statements import Statements, description_of, stating
from fsr.prepare.opening import as_array, corpus_of, require_rate, resolve_alike
from fsr.prepare.resolving import resolve
from fsr.text.letters import format_words, label_reader


def make_corpus(
    arrays: Iterable[ArrayLike],
    labels: Iterable[Any],
    signers: Iterable[Any] | str = UNKNOWN_SIGNER,
    splits: Iterable[str] | str = "train",
    *,
    fps: float | None = None,
    description: Mapping[str, Any] | None = None,
) -> Corpus:
    """One recording of each array. Its id is its number, from 0.

    One string stands for all the signers, or all the splits. `description` holds what a
    `corpus.toml` would.
    """
    require_rate(fps)
    keys = {"name": "arrays"} | read_settings(description, CorpusDescription).stated()
    stated = description_of(statements := stating(keys | ({"camera.fps": fps} if fps else {})))
    if not (recordings := [as_array(one, f"Array {n}") for n, one in enumerate(arrays)]):
        raise FsrError("There are no arrays. Give one for each recording.")

    def resolve_each(wanted: Sequence[tuple[int, Statements]]) -> list[FileSource]:
        return [resolve(recordings[n], own, name=f"Array {n}") for n, own in wanted]

    columns = {"label": labels, "signer": signers, "split": splits}
    rows = _rows(columns, len(recordings), stated.has_text)
    sources = resolve_alike([(n, statements) for n in range(len(rows))], resolve_each)
    return corpus_of(rows, sources, stated, None)


def _rows(columns: Mapping[str, Iterable[Any]], count: int, is_text: bool) -> list[ManifestRow]:
    """They are read just as a manifest's are."""
    cells = {}
    for name, given in columns.items():
        is_one = isinstance(given, str) and name != "label"
        cells[name] = [*map(_cell, [given] * count if is_one else given)]
        if len(cells[name]) != count:
            raise FsrError(f"There are {count} arrays but {len(cells[name])} {name}s.")
    labels, rows, signers = label_reader(cells["label"], is_text), [], dict[str, str]()
    for number in range(count):
        row = {"path": str(number), **{name: own[number] for name, own in cells.items()}}
        try:
            rows.append(read_row(row, labels, Path, signers))
        except FsrError as error:
            raise FsrError(f"Array {number}: {error}") from None
    return rows


def _cell(value: Any) -> str:
    """A missing value is empty, and a list of letters is a label."""
    if isinstance(value, list | tuple):
        return format_words([tuple(map(str, value))])[0]
    return "" if value is None or value != value else str(value).strip()
