"""Find recordings that are in two splits or under two signers, whatever their names and formats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from fsr.core.phrases import counted, some_of
from fsr.corpus.copies import find_copies
from fsr.corpus.fingerprint import BYTES, NEAR, Fingerprint, distances
from fsr.corpus.problems import Problem, by_remedy, stop_on_error
from fsr.corpus.records import Recording

Fingerprints = Mapping[Recording, Fingerprint]

FEWEST_SHARED = 5
"""Frames. Fewer may agree by chance."""
OVERLAP = "a leak that flatters the results"
_STILLS_COMPARED = 64


def require_apart(fingerprints: Fingerprints) -> list[str]:
    """Refuse a copy. Returns any lesser leak as a caveat."""
    problems = find_leaks(fingerprints)
    stop_on_error([problem for problem in problems if problem.is_error])
    return [problem.message for problem in problems]


def find_leaks(fingerprints: Fingerprints) -> list[Problem]:
    recordings = list(fingerprints)
    holders = find_copies([*fingerprints.values()], [(r.split, r.signer) for r in recordings])
    bursts = _bursts(fingerprints)
    copies: dict[tuple[Recording, ...], str] = {}
    overlaps: dict[Recording, str] = {}
    for number, (one, found) in enumerate(zip(recordings, holders, strict=True)):
        if not len(found):
            continue
        ((partner, shared),) = Counter(found.tolist()).most_common(1)
        other, frames = recordings[partner], len(fingerprints[one])
        first, second = (one, other) if number < partner else (other, one)
        if one.signer == other.signer and {one, other} <= bursts:
            continue  # Neighbours can be as close as copies.
        if 2 * len(found) > frames:
            copies.setdefault((first, second), _copy(one, other, len(found), frames))
        elif shared >= FEWEST_SHARED:
            overlaps[second] = f"{second.id} with {first.id}"
    caveats = []
    if overlaps and not copies:
        caveats.append(
            f"Some frames are also in another split or signer, {OVERLAP}, in "
            f"{counted(len(overlaps), 'recording')}: {some_of([*overlaps.values()], 2)}."
        )
    if tested := [one.id for one in recordings if one in bursts and one.split != "train"]:
        caveats.append(
            f"Test stills such as {tested[0]} are frames of video, as are their signer's training "
            f"stills. If both are of one take, that is {OVERLAP}. Test on another signer."
        )
    return by_remedy(copies.values()) + [Problem(text, is_error=False) for text in caveats]


def alike(fingerprints: Fingerprints) -> Iterator[tuple[Recording, Recording]]:
    """Pairs that belong on one side of a split."""
    recordings = list(fingerprints)
    holders = find_copies([*fingerprints.values()], recordings)
    for one, found in zip(recordings, holders, strict=True):
        if 2 * len(found) > len(fingerprints[one]):
            yield from ((one, recordings[number]) for number in np.unique(found))
    for stills in _stills(fingerprints):
        yield from _neighbours(stills, fingerprints)


def _copy(one: Recording, other: Recording, shared: int, frames: int) -> str:
    found = "is a copy of" if shared == frames else f"shares {shared} of its {frames} frames with"
    signers = " and ".join(sorted({one.signer, other.signer}))
    fault = "it is in both splits"
    if one.split == other.split:
        fault = f"one person is listed as the signers {signers}"
    return (
        f"{one.id} ({one.split}) {found} {other.id} ({other.split}), so {fault}, and would leak "
        "into the results. Keep only one of them in the manifest."
    )


def _bursts(fingerprints: Fingerprints) -> set[Recording]:
    """A signer's stills of a letter, if they are in several splits and form a chain of twins."""
    found = set[Recording]()
    for stills in _stills(fingerprints):
        if len(stills) > FEWEST_SHARED and len({one.split for one in stills}) > 1:
            # A chain has a link for each still. Stills with one copy each have half as many.
            links = len(list(_neighbours(stills, fingerprints)))
            found.update(stills if links > 0.75 * len(stills) else ())
    return found


def _stills(fingerprints: Fingerprints) -> list[list[Recording]]:
    groups = defaultdict(list)
    for one in (one for one, frames in fingerprints.items() if len(frames) == 1):
        groups[one.signer, one.letters].append(one)
    return list(groups.values())


def _neighbours(
    stills: list[Recording], fingerprints: Fingerprints
) -> Iterator[tuple[Recording, Recording]]:
    views = np.stack([fingerprints[one].reshape(-1, BYTES) for one in stills])
    for step in range(1, min(len(stills), _STILLS_COMPARED)):
        is_near = distances(views[:-step], views[step:]) < NEAR
        for number in np.flatnonzero(is_near.any(axis=1)):
            yield stills[number], stills[number + step]
