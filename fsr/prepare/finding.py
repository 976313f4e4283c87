"""Find recordings, and their signers and labels, by the names of folders and files."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted

from fsr.core.errors import FsrError, QuestionError
from fsr.core.phrases import some_of
from fsr.core.storage import folder_name
from fsr.corpus.description import CorpusDescription
from fsr.corpus.discovery import read_description
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.rows import MANIFEST
from fsr.corpus.splits import Split
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.opening import paper_front_end
from fsr.io.colour import COLOUR_SUFFIXES
from fsr.io.depth import STILL_SUFFIXES, suffix_of
from fsr.io.folders import WILDCARD
from fsr.io.htk.parameters import is_parameter_file
from fsr.io.listing import (
    frame_files,
    holds_landmark_frames,
    is_sidecar,
    is_system_file,
    may_be_note,
)
from fsr.io.series import prefer_depth
from fsr.prepare.colour import Skipped, colour_recordings, is_only_colour
from fsr.prepare.inference import infer_input
from fsr.prepare.inference.findings import Findings
from fsr.prepare.opening import open_source
from fsr.prepare.patterns import RECORDING_SUFFIXES, Fields, Pattern, label_of
from fsr.text.letters import LabelReader, Letters, parse_word

_NO_MATCH = "did not match a pattern"
_ONE_FRAME = "matched as single frames; mark the frame's number with {frame}, or name their folder"
_NOT_DEPTH = "matched but hold no depth frames, or not one series of them"
_NO_LANDMARKS = "matched but cannot be read as landmarks"
_SAME_TAKE = "repeat a take that another file or folder holds"


class Entry(NamedTuple):
    path: Path
    split: Split
    fields: Fields


def find_recordings(root: Path, patterns: Sequence[Pattern]) -> tuple[list[ManifestRow], list[str]]:
    """The recordings that the patterns match, each of which must match some, and what is left out.

    They come in the natural order of their paths, which is taken for the order of recording.
    """
    if not root.is_dir():
        raise FsrError(f"{root} is not a folder. Give the folder that holds the recordings.")
    description = read_description(root)
    skipped: Skipped = defaultdict(list)
    matches = list(_walk(root, 0, [(pattern, {}) for pattern in patterns], skipped))
    entries, others = [], []
    for pattern in patterns:
        own = [entry for entry in matches if entry.split == pattern.split]
        colour = set(colour_recordings([entry.path for entry in own], description, skipped))
        entries += [entry for entry in own if entry.path in colour]
        others += [] if colour else [entry for entry in own if not is_only_colour(entry.path)]
    others = [entry for entry in others if _is_recording(entry.path, description, skipped)]
    entries += _one_per_take(_without_notes(others, description), description, skipped)
    skipped[_NO_MATCH] = [path for path in skipped[_NO_MATCH] if _is_missed(path, bool(others))]
    left_out = []
    for reason, paths in filter(itemgetter(1), skipped.items()):
        names = sorted(path.relative_to(root).as_posix() for path in paths)
        left_out.append(f"{len(names):,} {reason}: {some_of(names)}")
    for pattern in patterns:
        if not any(entry.split == pattern.split for entry in entries):
            seen = "".join(f" {line}." for line in left_out)
            raise FsrError(
                f"--{pattern.split} {pattern.text!r} matches no recording under {root}.{seen} "
                "Write the path from that folder on, such as 'train/{signer}/{label}/{take}'."
            )
    rows = natsorted(_rows(entries, root), key=lambda row: (row.signer, row.id))
    return rows, [f"Left out: {line}" for line in left_out]


def _walk(
    folder: Path, depth: int, live: list[tuple[Pattern, Fields]], skipped: Skipped
) -> Iterator[Entry]:
    with os.scandir(folder) as listing:
        children = [(c.name, c.is_dir()) for c in listing if not is_system_file(c.name)]
    found: dict[str, Entry] = {}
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
                found[recording] = Entry(folder / recording, pattern.split, merged)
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


def _is_missed(path: Path, is_colour_a_sidecar: bool) -> bool:
    """Whether the user would want to hear that it matched no pattern."""
    if path.is_dir() or (suffix_of(path.name) in COLOUR_SUFFIXES and not is_colour_a_sidecar):
        return True
    return not (is_only_colour(path) or is_sidecar(str(path)))


def _is_recording(path: Path, description: CorpusDescription, skipped: Skipped) -> bool:
    if WILDCARD not in path.name and path.is_file():
        if may_be_note(path) and not _can_be_read(path, description):
            if not is_sidecar(str(path)):
                skipped[_NO_LANDMARKS].append(path)
            return False
        if suffix_of(path.name) in STILL_SUFFIXES:
            skipped[_ONE_FRAME].append(path)
            return False
    try:
        return bool(frame_files(path))
    except FsrError:
        if holds_landmark_frames(path):
            return True
        skipped[_NOT_DEPTH].append(path)
        return False


def _without_notes(entries: list[Entry], description: CorpusDescription) -> list[Entry]:
    """Beside depth or HTK files, those hold times or calibration."""
    others = [entry for entry in entries if not may_be_note(entry.path)]
    infer_input([entry.path for entry in others[:1]], findings := Findings(description, {}))
    is_depth = findings.description.input == "depth"
    return others if others and (is_depth or is_parameter_file(others[0].path)) else entries


def _one_per_take(
    entries: list[Entry], description: CorpusDescription, skipped: Skipped
) -> list[Entry]:
    """Drop the colour or infrared twin of a recording, by its name or else by its content."""
    siblings: dict[tuple[Split, str | None, Letters], dict[str, Entry]] = {}
    for entry in entries:
        word = (entry.split, entry.fields.get("signer"), parse_word(label_of(entry.fields)))
        siblings.setdefault(word, {})[str(entry.path)] = entry
    takes: dict[tuple[object, ...], list[Entry]] = {}
    for word, by_path in siblings.items():
        for (path,) in prefer_depth([[path] for path in sorted(by_path)]):
            entry = by_path.pop(path)
            take = entry.fields.get("take", path)
            takes.setdefault((word, entry.path.parent, take), []).append(entry)
        for entry in by_path.values():
            if holds_landmark_frames(entry.path) or not is_sidecar(frame_files(entry.path)[0]):
                skipped[_NOT_DEPTH].append(entry.path)
    kept = []
    for twins in takes.values():
        if len(twins) > 1:
            twins = [e for e in twins if _can_be_read(e.path, description)] or twins
        kept.append(twins[0])
        for twin in twins[1:]:
            skipped[_SAME_TAKE].append(twin.path)
    return kept


def _can_be_read(path: Path, description: CorpusDescription) -> bool:
    try:
        source = open_source(path, description)
        if source.description.input == "video":  # Colour that only lies beside the recordings.
            return False
        return bool(paper_front_end(source.description, PaperExtractor()).quick_scan(source))
    except FsrError as error:
        return isinstance(error, QuestionError)


def _rows(entries: list[Entry], root: Path) -> Iterator[ManifestRow]:
    labels = LabelReader(label_of(entry.fields) for entry in entries)
    for path, split, fields in entries:
        try:
            letters = labels.read(label_of(fields))
        except FsrError as error:
            raise FsrError(f"{path}: {error} In a name, - may stand for the space.") from error
        signer = fields.get("signer") or folder_name(root)
        yield ManifestRow(path.relative_to(root).as_posix(), signer, letters, split, path)
