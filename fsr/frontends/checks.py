"""Look into a corpus's recordings, and find what is wrong with their tracks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from typing import TypeVar

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.corpus.fingerprint import Fingerprint
from fsr.corpus.problems import Problem
from fsr.corpus.records import Recording, by_signer
from fsr.corpus.sources import Doubt, Source
from fsr.frontends.store import FeatureStore
from fsr.frontends.tracks import hand_frames

Seen = TypeVar("Seen")

_FEW_LABELS = 4
"""So many letters may well all point sideways, as G, H, P and Q can."""


@dataclass(frozen=True, slots=True)
class Scan:
    """What all of a recording's frames show."""

    fingerprint: Fingerprint
    frames: int
    hands: int
    """How many of the frames have one."""
    implausible_size: str | None = None
    """What is wrong with the hand's size: empty for nothing, and None where it is not measured."""
    width: int | None = None
    """The number of features, where they were at hand."""


Checked = tuple[dict[Recording, Scan], list[Problem]]


@dataclass(frozen=True)
class Survey:
    """One check of a corpus. Unless it is `in_full`, it reads as little as it can."""

    recordings: Sequence[Recording]
    description: CorpusDescription
    workers: Workers
    in_full: bool
    faults: list[str] = field(default_factory=list)
    """Why any recordings could not be read."""

    def look(
        self, how: Callable[[Source], Seen], recordings: Sequence[Recording], doing: str
    ) -> dict[Recording, Seen]:
        sources = [recording.source for recording in recordings]
        outcomes = self.workers.map(partial(_attempt, how), sources, doing)
        # A missing hand model is one fault, however many recordings need it.
        self.faults.extend(dict.fromkeys(fault for fault in outcomes if isinstance(fault, str)))
        pairs = zip(recordings, outcomes, strict=True)
        return {recording: seen for recording, seen in pairs if not isinstance(seen, str)}


def _attempt(look: Callable[[Source], Seen], source: Source) -> Seen | str:
    try:
        return look(source)
    except FsrError as error:
        return str(error)  # Without the frames that a traceback holds.


def check_tracks(survey: Survey, store: FeatureStore, *, knows_width: bool) -> Checked:
    """Resolving has read the files. So a quick check needs tracks only to compare their widths."""
    scans, sound = {}, survey.recordings
    if survey.in_full or not knows_width:
        scans = survey.look(partial(_scan, store), sound, "Checking files")
        sound = list(scans)
    doubts = survey.look(methodcaller("doubts"), sound, "Checking hands")
    problems = [*_check_widths(scans), *_check_doubts(doubts)]
    if survey.in_full:
        problems += check_gaps(scans, "bridged within a recording, and skipped at its ends")
    return scans, problems


def _scan(store: FeatureStore, source: Source) -> Scan:
    track, fingerprint = store.read(source)
    return Scan(fingerprint, len(track), len(hand_frames(track)), width=track.shape[1])


def _check_widths(scans: Mapping[Recording, Scan]) -> Iterator[Problem]:
    widths: dict[int | None, list[str]] = {}
    for recording, scan in scans.items():
        widths.setdefault(scan.width, []).append(recording.id)
    if len(widths) > 1:
        kinds = (f"{n} ready features a frame in {some_of(ids, 2)}" for n, ids in widths.items())
        yield Problem(
            f"The corpus mixes kinds of recording: {'; '.join(kinds)}. One model cannot serve "
            "them all; keep one kind."
        )


def _check_doubts(found: Mapping[Recording, Sequence[Doubt]]) -> Iterator[Problem]:
    """A usual doubt is an error where it is about most of a signer's letters, and else nothing."""
    for doubt in dict.fromkeys(doubt for own in found.values() for doubt in own):
        odd = [recording for recording in found if doubt in found[recording]]
        if doubt.is_usual:
            signers = by_signer(found)
            odd = [
                recording
                for signer, own in by_signer(odd).items()
                if 2 * len(own) > len(signers[signer])
                and len({r.letters for r in own}) > _FEW_LABELS
                for recording in own
            ]
        if odd:
            where = f"{counted(len(odd), 'recording')} ({some_of([r.id for r in odd], 3)})"
            yield Problem(f"In {where}, {doubt.text}", is_error=doubt.is_usual)


def check_gaps(scans: Mapping[Recording, Scan], fate: str) -> Iterator[Problem]:
    if empty := [recording.id for recording, scan in scans.items() if not scan.hands]:
        yield Problem(
            f"No hand is found in any frame of {counted(len(empty), 'recording')}: "
            f"{some_of(empty)}. Look with `fsr inspect`; record again, or remove from the manifest."
        )
    gaps = {r.id: scan.frames - scan.hands for r, scan in scans.items() if scan.hands}
    worst = sorted((path for path in gaps if gaps[path]), key=gaps.__getitem__, reverse=True)
    if worst:
        yield Problem(
            f"{counted(sum(gaps.values()), 'frame')} without a hand will be {fate}, in "
            f"{some_of([f'{path} ({gaps[path]})' for path in worst])}.",
            is_error=False,
        )
