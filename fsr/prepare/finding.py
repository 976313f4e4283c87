"""Find recordings, and their signers and labels, by the names of folders and files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted

from fsr.core.errors import FsrError, QuestionError
from fsr.core.phrases import some_of
from fsr.core.storage import folder_name
from fsr.corpus.description import CorpusDescription
from fsr.corpus.discovery import read_description
from fsr.corpus.rows import MANIFEST
from fsr.corpus.splits import Split
from fsr.features.paper import PaperExtractor
from fsr.frontends import open_front_end
from fsr.io.depth import STILL_SUFFIXES, suffix_of
from fsr.io.folders import WILDCARD
from fsr.io.htk.parameters import is_parameter_file
from fsr.io.listing import frame_files, is_sidecar, is_system_file
from fsr.io.series import prefer_depth
from fsr.prepare.opening import open_source
from fsr.prepare.patterns import RECORDING_SUFFIXES, Fields, Pattern, label_of
from fsr.text.labels import LabelReader, parse_word
from fsr.text.letters import Letters

_NO_MATCH = "did not match a pattern"
_ONE_FRAME = "matched as single frames; mark the frame's number with {frame}, or name their folder"
_NOT_DEPTH = "matched but hold no depth frames, or not one series of them"
_SAME_TAKE = "repeat a take that another file or folder holds"


class IndexRow(NamedTuple):
    path: str
    """From the root."""
    signer: str
    letters: Letters
    split: Split


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    split: Split
    fields: Fields


@dataclass(slots=True)
class Index:
    description: CorpusDescription
    entries: list[Entry] = field(default_factory=list)
    skipped: dict[str, list[Path]] = field(default_factory=dict)
    """Folders and files that may be recordings but were left out, by reason."""

    def skip(self, reason: str, path: Path) -> None:
        self.skipped.setdefault(reason, []).append(path)

    def explain(self, root: Path) -> Iterator[str]:
        for reason, paths in self.skipped.items():
            names = sorted(path.relative_to(root).as_posix() for path in paths)
            yield f"{len(names):,} {reason}: {some_of(names)}"


def find_recordings(root: Path, patterns: Sequence[Pattern]) -> Index:
    """The recordings under `root` that the patterns match, each of which must match some."""
    if not root.is_dir():
        raise FsrError(f"{root} is not a folder. Give the folder that holds the recordings.")
    index = Index(read_description(root))
    _walk(root, 0, [(pattern, {}) for pattern in patterns], index)
    index.entries = _one_per_take(index)
    for pattern in patterns:
        if not any(entry.split == pattern.split for entry in index.entries):
            seen = "".join(f" {line}." for line in index.explain(root))
            raise FsrError(
                f"--{pattern.split} {pattern.text!r} matches no recording under {root}.{seen} "
                "Write the path from that folder on, such as 'train/{signer}/{label}/{take}'."
            )
    return index


def _walk(folder: Path, depth: int, live: list[tuple[Pattern, Fields]], index: Index) -> None:
    with os.scandir(folder) as listing:
        children = [(c.name, c.is_dir()) for c in listing if not is_system_file(c.name)]
    found: dict[str, Entry] = {}
    for name, is_folder in children:
        if not is_folder and not _may_be_recording(folder, name):
            continue
        deeper, is_matched = [], False
        for pattern, fields in live:
            is_last = depth + 1 == pattern.length
            if is_folder:
                match = pattern.match_folder(depth, name, fields)
            else:
                match = pattern.match_file(name, fields) if is_last else None
            if match and not is_last:
                deeper.append((pattern, match.fields))
            elif match:
                is_matched = True
                if match.name not in found:
                    found[match.name] = Entry(folder / match.name, pattern.split, match.fields)
                _require_one_split(found[match.name], pattern.split)
        if deeper:
            _walk(folder / name, depth + 1, deeper, index)
        elif not is_matched and (is_folder or not is_sidecar(str(folder / name))):
            index.skip(_NO_MATCH, folder / name)
    for entry in found.values():
        _admit(entry, index)


def _may_be_recording(folder: Path, name: str) -> bool:
    suffix = suffix_of(name)
    if suffix in RECORDING_SUFFIXES:
        return name.lower() != MANIFEST
    return suffix not in (".jpg", ".jpeg", ".bmp") and is_parameter_file(folder / name)


def _require_one_split(entry: Entry, split: Split) -> None:
    if entry.split != split:
        raise FsrError(
            f"{entry.path} matches both --{entry.split} and --{split}, which would leak it into "
            "the results. Make the patterns differ, for example in a folder or a take's number."
        )


def _admit(entry: Entry, index: Index) -> None:
    path = entry.path
    if WILDCARD not in path.name and path.is_file():
        # A short table of landmarks or features is as small as a note.
        if is_sidecar(str(path)) and not _can_be_read(path, index.description):
            return
        if suffix_of(path.name) in STILL_SUFFIXES:
            index.skip(_ONE_FRAME, path)
            return
    try:
        frame_files(path)
    except FsrError:
        index.skip(_NOT_DEPTH, path)
    else:
        index.entries.append(entry)


def _one_per_take(index: Index) -> list[Entry]:
    """Drop the colour or infrared twin of a recording, by its name or else by its content."""
    siblings: dict[tuple[Split, str | None, Letters], dict[str, Entry]] = {}
    for entry in index.entries:
        word = (entry.split, entry.fields.get("signer"), parse_word(label_of(entry.fields)))
        siblings.setdefault(word, {})[str(entry.path)] = entry
    takes: dict[tuple[object, ...], list[Entry]] = {}
    for word, by_path in siblings.items():
        for (path,) in prefer_depth([[path] for path in sorted(by_path)]):
            entry = by_path.pop(path)
            take = entry.fields.get("take", path)
            takes.setdefault((word, entry.path.parent, take), []).append(entry)
        for entry in by_path.values():
            if not is_sidecar(frame_files(entry.path)[0]):
                index.skip(_NOT_DEPTH, entry.path)
    kept = []
    for twins in takes.values():
        if len(twins) > 1:
            twins = [e for e in twins if _can_be_read(e.path, index.description)] or twins
        kept.append(twins[0])
        for twin in twins[1:]:
            index.skip(_SAME_TAKE, twin.path)
    return kept


def _can_be_read(path: Path, description: CorpusDescription) -> bool:
    try:
        source = open_source(path, description)
        return bool(open_front_end(source.description, PaperExtractor()).quick_scan(source))
    except FsrError as error:
        return isinstance(error, QuestionError)


def _words(entries: list[Entry]) -> list[Letters]:
    typed = [label_of(entry.fields) for entry in entries]
    reader, words = LabelReader(typed), []
    for entry, label in zip(entries, typed, strict=True):
        try:
            words.append(reader.read(label))
        except FsrError as error:
            raise FsrError(
                f"{entry.path}: {error} In a name, - may stand for the space."
            ) from error
    return words


def rows_of(index: Index, root: Path) -> list[IndexRow]:
    """In the natural order of their paths, which is taken for the order of recording."""
    rows = [
        IndexRow(
            entry.path.relative_to(root).as_posix(),
            entry.fields.get("signer") or folder_name(root),
            word,
            entry.split,
        )
        for entry, word in zip(index.entries, _words(index.entries), strict=True)
    ]
    return natsorted(rows, key=lambda row: (row.signer, row.path))
