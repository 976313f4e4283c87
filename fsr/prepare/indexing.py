"""Write a manifest from the names of folders and files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsort_keygen

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.storage import folder_name, write_atomically
from fsr.corpus import CorpusDescription, describe, open_source
from fsr.corpus.description import DESCRIPTION
from fsr.corpus.governing import find_description
from fsr.corpus.rows import COLUMNS, MANIFEST
from fsr.corpus.splits import Split
from fsr.io.depth import FEATURE_SUFFIXES, READERS, STILL_SUFFIXES, suffix_of
from fsr.io.folders import WILDCARD
from fsr.io.htk.parameters import is_parameter_file
from fsr.io.listing import frame_files, is_sidecar, is_system_file
from fsr.io.series import prefer_depth
from fsr.prepare.patterns import Fields, Pattern, label_of
from fsr.prepare.probes import attempt, glance
from fsr.text.labels import LabelReader, format_words, parse_word
from fsr.text.letters import Letters
from fsr.text.spreadsheet import write_csv

_NO_MATCH = "did not match a pattern"
_ONE_FRAME = "matched as single frames; mark the frame's number with {frame}, or name their folder"
_NOT_DEPTH = "matched but hold no depth frames, or not one series of them"
_SAME_TAKE = "repeat a take that another file or folder holds"


@dataclass(frozen=True, slots=True)
class Entry:
    path: Path
    split: Split
    fields: Fields


@dataclass(slots=True)
class Index:
    entries: list[Entry] = field(default_factory=list)
    skipped: dict[str, list[Path]] = field(default_factory=dict)
    """Folders and files that may hold depth but were left out, by reason."""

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
    index = Index()
    _walk(root, 0, [(pattern, {}) for pattern in patterns], index)
    index.entries = _one_per_take(index, describe(root))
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
    if suffix in READERS or suffix in FEATURE_SUFFIXES:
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
        if is_sidecar(str(path)):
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


def _one_per_take(index: Index, description: CorpusDescription | None) -> list[Entry]:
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
            twins = [e for e in twins if _can_be_read(e.path, description)] or twins
        kept.append(twins[0])
        for twin in twins[1:]:
            index.skip(_SAME_TAKE, twin.path)
    return kept


def _can_be_read(path: Path, description: CorpusDescription | None) -> bool:
    return not isinstance(attempt(glance, open_source(path, description)), FsrError)


def _labels(entries: list[Entry]) -> list[str]:
    typed = [label_of(entry.fields) for entry in entries]
    reader, words = LabelReader(typed), []
    for entry, label in zip(entries, typed, strict=True):
        try:
            words.append(reader.read(label))
        except FsrError as error:
            raise FsrError(
                f"{entry.path}: {error} In a name, - may stand for the space."
            ) from error
    return format_words(words)


def write_manifest(index: Index, root: Path, out: Path, *, overwrite: bool) -> Path:
    """Write `out/manifest.csv`, beside a copy of the `corpus.toml` that governs `root`."""
    manifest = out / MANIFEST
    if manifest.exists() and not overwrite:
        raise FsrError(f"{manifest} exists. Give --out another folder, or add --overwrite.")
    way = Path(os.path.relpath(root.resolve(), out.resolve()))
    rows = [
        (
            (way / entry.path.relative_to(root)).as_posix(),
            entry.fields.get("signer") or folder_name(root),
            label,
            entry.split,
        )
        for entry, label in zip(index.entries, _labels(index.entries), strict=True)
    ]
    natural = natsort_keygen()
    rows.sort(key=lambda row: (row[3] != "train", row[3], natural(row[1]), natural(row[0])))
    theirs = find_description(root)
    try:
        if theirs and theirs != find_description(out) and not (out / DESCRIPTION).exists():
            write_atomically(out / DESCRIPTION, theirs.read_bytes())
        write_csv(manifest, COLUMNS, rows)
    except UnicodeError as error:
        raise FsrError(f"Some names under {root} are not UTF-8. Rename them.") from error
    except OSError as error:
        raise FsrError(
            f"{manifest} cannot be written: {error.strerror}. Give --out a folder of your own."
        ) from error
    return manifest
