"""Find recordings that are in two splits, under whatever name and in whatever format."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from fsr.core.phrases import counted, some_of
from fsr.corpus.records import Recording
from fsr.evaluation.leaks import COPIED_SHARE, identical, overlapping
from fsr.frontends.scans import FullScan, QuickScan, row_digests
from fsr.models.examples import Values
from fsr.prepare.problems import Problem, by_remedy, stop_on_error

Pair = tuple[Recording, Recording]


def suspects(quick_scans: Mapping[Recording, QuickScan]) -> list[Recording]:
    """Recordings that share a file or their first frame with one of another split."""
    marks = {r: [*scan.parts, *filter(None, [scan.opening])] for r, scan in quick_scans.items()}
    splits: dict[Hashable, str] = {}
    shared = {
        m for r, its in marks.items() for m in its if splits.setdefault(m, r.split) != r.split
    }
    return [recording for recording, its in marks.items() if not shared.isdisjoint(its)]


def find_leaks(
    quick_scans: Mapping[Recording, QuickScan], full_scans: Mapping[Recording, FullScan]
) -> list[Problem]:
    """`full_scans` must cover the `suspects`. Covering the rest finds excerpts of stacks too."""
    hands = {recording: scan.hands for recording, scan in full_scans.items()}
    # The files give away a copy that is read as mirrored.
    files = {r: quick_scans[r].parts for r in full_scans if quick_scans[r].opening}
    return _leaks(hands, identical(files, {r: r.split for r in files}))


def require_no_copies(features: Mapping[Recording, Values]) -> None:
    """Refuse the copies that only all frames reveal, such as a stack trimmed at its start."""
    marks = {recording: row_digests(np.asarray(rows)) for recording, rows in features.items()}
    trained = {m for r, its in marks.items() if r.split == "train" for m in its.tolist()}
    if all(trained.isdisjoint(its.tolist()) for r, its in marks.items() if r.split != "train"):
        return
    stop_on_error(_leaks({recording: its.tolist() for recording, its in marks.items()}))


def _leaks(
    hands: Mapping[Recording, Sequence[Hashable]], known_copies: Iterable[Pair] = ()
) -> list[Problem]:
    splits = {recording: recording.split for recording in hands}
    copies = dict.fromkeys([*known_copies, *identical(hands, splits)], "are the same recording")
    overlaps = {}
    for (one, other), shared in overlapping(hands, splits):
        shorter = min(len(set(hands[one])), len(set(hands[other])))
        if shared >= COPIED_SHARE * shorter:
            copies.setdefault((one, other), f"share {shared} frames, nearly all of the shorter")
        elif (one, other) not in copies:
            overlaps[other.id] = f"{other.id} with {one.id}"
    problems = by_remedy(
        f"{one.id} ({one.split}) and {other.id} ({other.split}) {found}, so it is in both "
        "splits and would leak into the results. Keep only one of them in the manifest."
        for (one, other), found in copies.items()
    )
    if overlaps:
        message = (
            f"{counted(len(overlaps), 'recording')} share frames with another split, a leak that "
            f"flatters the results: {some_of(list(overlaps.values()), 3)}. Cut them apart."
        )
        problems.append(Problem(message, is_error=False))
    return problems
