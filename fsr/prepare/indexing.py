"""Make a corpus of a folder: list its recordings, and split them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.storage import recover, together
from fsr.core.workers import Workers
from fsr.corpus.description import DESCRIPTION, Keys
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.manifest_writer import manifest_labels, write_manifest
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.rows import COLUMNS, MANIFEST
from fsr.corpus.splits import Split
from fsr.corpus.statements import (
    description_in,
    nearest_description,
    statements_above,
    stating,
    write_description,
)
from fsr.io.folders import locate
from fsr.io.landmarks.contest import read_contest_list
from fsr.prepare.finding import find_recordings
from fsr.prepare.holding_out import held_out
from fsr.prepare.opening import open_rows
from fsr.prepare.patterns import Pattern
from fsr.text.letters import parse_text
from fsr.text.spreadsheet import read_text

# The contest does not say. Its signers held phones upright.
_CONTEST_FRAME_SIZE = (480, 640)
_CONTEST_LISTS = ("train.csv", "supplemental_metadata.csv")
_EMPTY_DESCRIPTION = (
    "# State here what the recordings do not say of themselves, such as their camera.\n"
)


def index_folder(
    root: Path,
    patterns: Mapping[Split, str],
    out: Path,
    workers: Workers,
    *,
    test_share: float | None = None,
    test_signers: Sequence[str] = (),
    overwrite: bool = False,
) -> tuple[Corpus, list[str]]:
    """Write `out/manifest.csv` and `out/corpus.toml`. Returns the corpus, and remarks."""
    recover(out)
    if (manifest := locate(out, [MANIFEST])).exists() and not overwrite:
        raise FsrError(f"{manifest} exists. Give --out another folder, or add --overwrite.")
    if bool(test_share) + bool(test_signers) + ("test" in patterns) > 1:
        raise FsrError("Give only one of --test, --test-share and --test-signers.")
    governing = description_in(out) or nearest_description(root)
    assumed: Keys = {}
    known: Keys = {}
    if patterns:
        rows, remarks = find_recordings(root, [Pattern(*one) for one in patterns.items()], out)
        _require_no_take_in_labels(rows, patterns)
    else:
        rows, remarks = _contest_rows(root)
        stated = statements_above(governing.parent) if governing else ()
        if not any(one.key == "camera.frame_size" for one in stated):
            assumed = {"camera.frame_size": _CONTEST_FRAME_SIZE}
        if not any(one.key == "labels" for one in stated):
            known = {"labels": "text"}
    corpus, faults = open_rows(rows, out, defaults=(*stating(assumed, "marked"), *stating(known)))
    if not corpus.recordings:
        raise FsrError(faults[0])
    remarks += [f"Left out: {some_of(faults, 1)}"] if faults else []
    if not patterns and (empty := set(filter(_lacks_hand, corpus.recordings))):
        remarks.append(f"Left out, having no hand: {some_of(sorted(r.id for r in empty), 3)}")
        corpus = replace(corpus, recordings=tuple(r for r in corpus.recordings if r not in empty))
    held = held_out(corpus.recordings, test_share, test_signers, workers)
    recordings = [replace(one, split="test") if one in held else one for one in corpus.recordings]
    recordings.sort(key=lambda one: (one.split != "train", one.split))
    way, labels = (
        _way(root, out),
        manifest_labels([one.letters for one in recordings], corpus.description.has_text),
    )
    lines = [
        dict(zip(COLUMNS, ((way / one.id).as_posix(), one.signer, label, one.split), strict=True))
        for one, label in zip(recordings, labels, strict=True)
    ]
    try:
        text = read_text(governing) if governing else _EMPTY_DESCRIPTION
        with together(out) as draft:
            remarks += write_manifest(manifest, lines, draft)
            write_description(draft / DESCRIPTION, known | assumed, assumed, text)
    except UnicodeError as error:
        raise FsrError(f"Some names under {root} are not UTF-8. Rename them.") from error
    except OSError as error:
        raise FsrError(
            f"{out} cannot be written to: {error.strerror}. Give --out a folder of your own."
        ) from error
    return replace(corpus, recordings=tuple(recordings)), remarks


def _require_no_take_in_labels(rows: Sequence[ManifestRow], patterns: Mapping[Split, str]) -> None:
    if any("{take}" in pattern for pattern in patterns.values()) or not rows:
        return
    are_numbered = all(row.letters[1:] and row.letters[-1].isdigit() for row in rows)
    if are_numbered and all(re.search(r"[_-]\d+\b", row.id) for row in rows):
        raise FsrError(
            f"Every label would end in a number, as that of {rows[0].id} does. If that counts the "
            "takes, write {label}_{take} in the pattern. If not, write the manifest yourself."
        )


def _lacks_hand(recording: Recording) -> bool:
    """The contest lists some sequences in which its tracker found none."""
    return not cast(FileSource, recording.source).details["has_hand"]


def _way(root: Path, out: Path) -> Path:
    """From the manifest to the recordings. On Windows, no relative path leads to another drive."""
    try:
        return Path(os.path.relpath(root.resolve(), out.resolve()))
    except ValueError:
        return root.resolve()


def _contest_rows(root: Path) -> tuple[list[ManifestRow], list[str]]:
    """The sequences of Google's fingerspelling contest whose files are at hand."""
    lists = [root / name for name in _CONTEST_LISTS if (root / name).is_file()]
    if not (listed := [row for file in lists for row in read_contest_list(file) or ()]):
        raise FsrError("Give --train or --test a pattern, such as 'train/{signer}/{label}/{take}'.")
    absent = {path for path in {row.path for row in listed} if not (root / path).is_file()}
    rows = []
    for row in listed:
        if row.path not in absent and (letters := parse_text(row.phrase)):
            name = f"{row.path}#{row.sequence}"
            rows.append(ManifestRow(name, row.signer, letters, "train", root / name))
    if not rows:
        raise FsrError(f"{root} holds none of the files that its train.csv lists. Unpack them.")
    return rows, [f"Left out, being absent: {some_of(sorted(absent), 3)}"] if absent else []
