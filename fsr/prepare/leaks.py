"""Find recordings that are in two splits or under two signers, whatever their names and formats."""

from array import array
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.corpus.records import Recording
from fsr.evaluation.intervals import numbered
from fsr.evaluation.leaks import COPIED_SHARE, borrowed, identical, overlapping
from fsr.frontends.base import FrontEnd
from fsr.frontends.scans import FullScan, QuickScan
from fsr.models.examples import Values
from fsr.prepare.problems import Problem, by_remedy, stop_on_error

Marks = Mapping[Recording, Sequence[Hashable]]
Pair = tuple[Recording, Recording]

_KEEP_ONE = "would leak into the results. Keep only one of them in the manifest."
_CUT_APART = " Cut them apart."


def suspects(quick_scans: Mapping[Recording, QuickScan]) -> list[Recording]:
    """Recordings that share a file or their first frame with another split or signer."""
    marks = {r: [*s.parts, s.opening] if s.opening else s.parts for r, s in quick_scans.items()}
    return list(_sharing(marks))


def find_leaks(
    quick_scans: Mapping[Recording, QuickScan], full_scans: Mapping[Recording, FullScan]
) -> list[Problem]:
    """`full_scans` must cover the `suspects`. Covering the rest finds excerpts of stacks too."""
    hands = {recording: scan.hands for recording, scan in full_scans.items()}
    # The files give away a copy that is read as mirrored.
    files = {r: quick_scans[r].parts for r in full_scans if quick_scans[r].opening}
    return _leaks(hands, identical(files, {r: _owner(r) for r in files}))


def check_features(features: Mapping[Recording, Values], front_end: FrontEnd) -> list[str]:
    """Refuse the copies that only all frames reveal. Returns any lesser overlap as a caveat."""
    problems = _leaks(
        {one: front_end.marks(np.asarray(rows), one.source) for one, rows in features.items()}
    )
    stop_on_error([problem for problem in problems if problem.is_error])
    return [problem.message.removesuffix(_CUT_APART) for problem in problems]


def require_apart(train: Sequence[Recording], test: Sequence[Recording]) -> None:
    """Refuse single frames that are both trained on and tested."""
    known = {one.source.fingerprint(): one for one in train}
    for one in test:
        if other := known.get(one.source.fingerprint()):
            raise FsrError(
                f"{one.id} is a copy of {other.id}, which would leak into the results. Remove one."
            )


def _owner(recording: Recording) -> Hashable:
    return recording.split, recording.signer


def _sharing(marks: Marks) -> Marks:
    """Those that have a mark in common with another split or signer. Usually there are none."""
    if not marks:
        return {}
    numbers = [
        np.frombuffer(own, np.int64)
        if isinstance(own, array)
        else np.array([*map(hash, own)], np.int64)
        for own in marks.values()
    ]
    holders = np.arange(len(marks), dtype=np.int32).repeat([*map(len, numbers)])
    order = (values := np.concatenate(numbers)).argsort()
    values, holders = values[order], holders[order]
    owners = numbered(map(_owner, marks)).astype(np.int32)[holders]
    shared = values[1:][(values[1:] == values[:-1]) & (owners[1:] != owners[:-1])]
    recordings = list(marks)
    return {
        recordings[n]: marks[recordings[n]] for n in np.unique(holders[np.isin(values, shared)])
    }


def _leaks(everything: Marks, known_copies: Iterable[Pair] = ()) -> list[Problem]:
    hands = _sharing(everything)
    owners = {recording: _owner(recording) for recording in hands}
    copies = dict.fromkeys([*known_copies, *identical(hands, owners)], "are the same recording")
    overlaps = {}
    for (one, other), shared in overlapping(hands, owners):
        shorter = min(len(set(hands[one])), len(set(hands[other])))
        if shared >= COPIED_SHARE * shorter:
            copies.setdefault((one, other), f"share {shared} frames, nearly all of the shorter")
        elif (one, other) not in copies:
            overlaps[other] = f"{other.id} with {one.id}"
    errors = [
        f"{one.id} ({one.split}) and {other.id} ({other.split}) {found}, so it is in both splits "
        f"and {_KEEP_ONE}"
        if one.split != other.split
        else f"{one.id} and {other.id} {found}, so one person is listed as the signers "
        f"{one.signer} and {other.signer}, and {_KEEP_ONE}"
        for (one, other), found in copies.items()
    ]
    copied = {recording for pair in copies for recording in pair}
    errors += [
        f"{one.id} ({one.split}) shares {shared} of its {len(set(hands[one]))} frames with "
        "training recordings, and would leak into the results. Cut them apart, or remove it."
        for one, shared in borrowed(hands, {one for one in hands if one.split == "train"})
        if one not in copied
    ]
    problems = by_remedy(errors)
    if overlaps:
        message = (
            "Some frames are also in another split or signer, a leak that flatters the results, "
            f"in {counted(len(overlaps), 'recording')}: {some_of([*overlaps.values()], 2)}."
        )
        problems.append(Problem(message + _CUT_APART, is_error=False))
    return problems
