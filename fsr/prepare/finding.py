"""Find recordings, and their signers and labels, by the names of folders and files."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, cast

from natsort import natsorted

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.storage import folder_name
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.records import UNKNOWN_SIGNER
from fsr.corpus.rows import MANIFEST
from fsr.corpus.splits import Split
from fsr.corpus.statements import statements_of_corpus
from fsr.io.colour import COLOUR_SUFFIXES
from fsr.io.depth import READERS, suffix_of
from fsr.io.folders import is_system_file
from fsr.io.htk.parameters import is_parameter_file
from fsr.io.listing import is_sidecar
from fsr.prepare.patterns import RECORDING_SUFFIXES, Fields, Pattern, label_of
from fsr.prepare.resolving.cached import resolve_all
from fsr.prepare.twins import Candidate, Skipped, choose_recordings
from fsr.text.letters import label_reader, parse_word

_NO_MATCH = "did not match a pattern"


class Matched(NamedTuple):
    path: Path
    split: Split
    fields: Fields


def find_recordings(
    root: Path, patterns: Sequence[Pattern], out: Path
) -> tuple[list[ManifestRow], list[str]]:
    """The recordings that the patterns match, each of which must match some, and what is left out.

    They come in the natural order of their paths, which is taken for the order of recording.
    `out` is the folder of the manifest to be.
    """
    if not root.is_dir():
        raise FsrError(f"{root} is not a folder. Give the folder that holds the recordings.")
    skipped: Skipped = defaultdict(list)
    matches = list(_walk(root, 0, [(pattern, {}) for pattern in patterns], skipped))
    paths = [entry.path for entry in matches]
    each = statements_of_corpus(out, paths)[1]
    outcomes = dict(zip(paths, resolve_all(list(zip(paths, each, strict=True))), strict=True))
    chosen: set[Path] = set()
    for pattern in patterns:
        own = (entry for entry in matches if entry.split == pattern.split)
        candidates = [_candidate(entry, outcomes[entry.path]) for entry in own]
        chosen.update(choose_recordings(candidates, skipped))
    entries = [entry for entry in matches if entry.path in chosen]
    sources = [cast(FileSource, outcomes[entry.path]) for entry in entries]
    is_colour = any(source.description.input == "video" for source in sources) or not sources
    skipped[_NO_MATCH] = [path for path in skipped[_NO_MATCH] if _is_missed(path, is_colour)]
    left_out = []
    for reason, paths in filter(itemgetter(1), skipped.items()):
        names = sorted(path.relative_to(root).as_posix() for path in paths)
        left_out.append(f"{len(names):,} {reason}: {some_of(names, 3)}")
    for pattern in patterns:
        if not any(entry.split == pattern.split for entry in entries):
            seen = "".join(f" {line}." for line in left_out)
            raise FsrError(
                f"--{pattern.split} {pattern.text!r} matches no recording under {root}.{seen} "
                "Write the path from that folder on, such as 'train/{signer}/{label}/{take}'."
            )
    rows = natsorted(_rows(entries, sources, root), key=lambda row: (row.signer, row.id))
    return rows, [f"Left out: {line}" for line in left_out]


def _candidate(entry: Matched, outcome: FileSource | FsrError) -> Candidate:
    word = entry.fields.get("signer"), parse_word(label_of(entry.fields))
    return Candidate(entry.path, word, entry.fields.get("take"), outcome)


def _walk(
    folder: Path, depth: int, live: list[tuple[Pattern, Fields]], skipped: Skipped
) -> Iterator[Matched]:
    with os.scandir(folder) as listing:
        children = [(c.name, c.is_dir()) for c in listing if not is_system_file(c.name)]
    found: dict[str, Matched] = {}
    for name, is_folder in children:
        if not is_folder and not _may_be_recording(folder, name):
            continue
        deeper, is_matched = [], False
        for pattern, fields in live:
            if not (match := pattern.match(depth, name, fields, is_folder)):
                continue
            merged, recording = match
            if depth + 1 < pattern.length:
                deeper.append((pattern, merged))
                continue
            is_matched = True
            if recording not in found:
                found[recording] = Matched(folder / recording, pattern.split, merged)
            elif (split := found[recording].split) != pattern.split:
                raise FsrError(
                    f"{folder / recording} matches both --{split} and --{pattern.split}, which "
                    "would leak it into the results. Make the patterns differ, for example in a "
                    "folder or a take's number."
                )
        if deeper:
            yield from _walk(folder / name, depth + 1, deeper, skipped)
        elif not is_matched:
            skipped[_NO_MATCH].append(folder / name)
    yield from found.values()


def _may_be_recording(folder: Path, name: str) -> bool:
    suffix = suffix_of(name)
    if suffix in RECORDING_SUFFIXES:
        return name.lower() != MANIFEST
    return is_parameter_file(folder / name)


def _is_missed(path: Path, is_colour_wanted: bool) -> bool:
    """Whether the user would want to hear that it matched no pattern."""
    suffix = suffix_of(path.name)
    if path.is_dir() or (suffix in COLOUR_SUFFIXES and is_colour_wanted):
        return True
    return not ((suffix in COLOUR_SUFFIXES and suffix not in READERS) or is_sidecar(str(path)))


def _rows(entries: list[Matched], sources: list[FileSource], root: Path) -> Iterator[ManifestRow]:
    names = [label_of(entry.fields) for entry in entries]
    # One frame shows one sign, however long its name is.
    names = [
        f"[{''.join(name.split())}]"
        if source.is_still and not source.description.has_text
        else name
        for name, source in zip(names, sources, strict=True)
    ]
    is_text = any(source.description.has_text for source in sources)
    labels = label_reader(names, is_text)
    has_signers = any("signer" in entry.fields for entry in entries)
    unnamed = UNKNOWN_SIGNER if has_signers else folder_name(root)
    for (path, split, fields), name in zip(entries, names, strict=True):
        try:
            letters = labels(name)
        except FsrError as error:
            raise FsrError(f"{path}: {error} In a name, - may stand for the space.") from error
        signer = fields.get("signer", unnamed)
        yield ManifestRow(path.relative_to(root).as_posix(), signer, letters, split, path)
