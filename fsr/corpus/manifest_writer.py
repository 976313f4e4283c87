"""Write a manifest, and lose nothing that was typed into the one that it replaces."""

from collections.abc import Sequence
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.storage import backup_name, write_atomically
from fsr.corpus.rows import COLUMNS, MIRRORED, Row, further_columns, manifest_rows, path_of
from fsr.io.folders import normal_path
from fsr.text.letters import Letters, compose, find_phrases, format_words
from fsr.text.spreadsheet import write_csv


def manifest_labels(words: Sequence[Letters], is_text: bool = False) -> list[str]:
    """Labels that a manifest gives back as these words."""
    if is_text:
        return list(map("".join, words))
    labels = format_words(words)
    phrases = find_phrases(set(labels))
    return [f"[{label.replace(' ', '] [')}]" if label in phrases else label for label in labels]


def write_manifest(manifest: Path, rows: Sequence[Row], draft: Path | None = None) -> list[str]:
    """Each recording keeps its cells in further columns. Returns remarks on what was kept.

    `draft` is the folder that `together` gives, if the manifest is one file of a set.
    """
    folder = draft or manifest.parent
    try:
        earlier = [row for _, row in manifest_rows(manifest)] if manifest.exists() else []
        is_lost = False
    except FsrError:
        earlier, is_lost = [], True
    by_path = {_place(manifest, row): row for row in earlier}
    merged = [by_path.get(_place(manifest, row), {}) | row for row in rows]
    now = {_place(manifest, row): row for row in merged}
    is_lost |= any(not _holds(now.get(_place(manifest, row), {}), row) for row in earlier)
    remarks = []
    if kept := further_columns(merged):
        remarks.append(f"Kept the columns {some_of(kept)}.")
    if MIRRORED in kept and (new := [r["path"] for p, r in now.items() if p not in by_path]):
        remarks.append(
            f"Fill in {MIRRORED} for {counted(len(new), 'new recording')}: {some_of(new, 3)}"
        )
    if is_lost:
        copy = backup_name(manifest)
        write_atomically(folder / copy.name, manifest.read_bytes())
        remarks.append(f"Some rows changed or are gone. The earlier manifest is now {copy}")
    header = [*COLUMNS, *kept]
    write_csv(
        folder / manifest.name, header, ([row.get(name) for name in header] for row in merged)
    )
    return remarks


def _place(manifest: Path, row: Row) -> str:
    return compose(str(normal_path(manifest.parent / path_of(row)))).casefold()


def _holds(row: Row, earlier: Row) -> bool:
    cells = ((name, cell) for name, cell in earlier.items() if cell and name != "path")
    return all(compose(row.get(name, "")) == cell for name, cell in cells)
