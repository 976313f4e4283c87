"""Check a corpus: quickly before each task, or in full for `fsr check`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import methodcaller
from statistics import median
from typing import Protocol, TypeVar, cast

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.records import Corpus, Recording, by_signer
from fsr.corpus.sources import Doubt
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.hand.size import shown_length
from fsr.frontends.opening import paper_front_end
from fsr.prepare.coverage import check_coverage
from fsr.prepare.leaks import find_leaks
from fsr.prepare.problems import Problem, by_remedy, stop_on_error
from fsr.prepare.scanning import Scan, nearest_distance, scan_depth, scan_track
from fsr.text.letters import Letters

Seen = TypeVar("Seen")

_SAMPLES_PER_SIGNER = 5
_RARE_SHARE = 0.1
_FURTHEST_WALL = 5.0
_FEW_LABELS = 4
"""So many letters may well all point sideways, as G, H, P and Q can."""
_SIZE_ADVICE = (
    "Look at one with `fsr inspect`, and check depth_unit, focal_length and segmented in "
    "corpus.toml."
)
_UNIT_ADVICE = (
    "Set depth_unit under [camera] in corpus.toml to the metres in one stored unit: 0.001 for "
    "millimetres, 0.01 for centimetres, 0.000125 for a RealSense SR300."
)


class Settings(Protocol):
    """What the checks need of a recipe's settings."""

    def paper_extractor(self) -> PaperExtractor: ...


def require_usable(corpus: Corpus, settings: Settings, workers: Workers) -> None:
    """Refuse a corpus whose results would be wrong, from little more than each first frame."""
    stop_on_error(_check_recordings(corpus, settings, workers, in_full=False))


def find_problems(
    corpus: Corpus, lexicon: Sequence[Letters] | None, settings: Settings, workers: Workers
) -> list[Problem]:
    """Everything that is wrong with the labels and with any frame of any file, errors first."""
    problems = _check_recordings(corpus, settings, workers, in_full=True)
    problems += check_coverage(corpus, lexicon)
    return sorted(problems, key=lambda problem: not problem.is_error)


def _check_recordings(
    corpus: Corpus, settings: Settings, workers: Workers, *, in_full: bool
) -> list[Problem]:
    faults: list[str] = []

    def look(
        how: Callable[[FileSource], Seen], recordings: Sequence[Recording], doing: str
    ) -> dict[Recording, Seen]:
        sources = [cast(FileSource, recording.source) for recording in recordings]
        outcomes = workers.map(partial(_attempt, how), sources, doing)
        # A missing hand model is one fault, however many recordings need it.
        faults.extend(dict.fromkeys(fault for fault in outcomes if isinstance(fault, str)))
        pairs = zip(recordings, outcomes, strict=True)
        return {recording: scan for recording, scan in pairs if not isinstance(scan, str)}

    description, extractor = corpus.description, settings.paper_extractor()
    front_end = paper_front_end(description, extractor)
    stored = corpus.recordings if corpus.settled else ()  # Only the user's own were resolved.
    if description.input == "depth":
        distances = look(nearest_distance, stored, "Checking files")
        problems = list(_check_distances(distances, description))
        if not in_full and (faults or any(problem.is_error for problem in problems)):
            return by_remedy(faults) + problems

        # A wrong unit has been reported; that it also hides the hand is no news.
        nearest, furthest = description.camera.hand_distance
        in_reach = [r for r in distances if nearest <= (distances[r] or nearest) <= furthest]
        groups = by_signer(in_reach).values()
        samples = [r for own in groups for r in own[:: len(own) // _SAMPLES_PER_SIGNER + 1]]
        chosen = list(distances) if in_full else samples
        scans = look(partial(scan_depth, extractor.hand), chosen, "Looking for the hand")
        sampled = {r: scans[r] for r in samples if r in scans}
        problems += list(_check_hand_sizes(sampled, description)) or _check_each_size(scans)
    else:
        scans = look(partial(scan_track, front_end.store), stored, "Checking files")
        problems, in_reach = list(_check_widths(scans)), list(scans)
        problems += _check_doubts(look(methodcaller("doubts"), in_reach, "Checking hands"))
    if in_full:
        problems += find_leaks({r: scan.fingerprint for r, scan in scans.items()})
        scanned = {r: scans[r] for r in in_reach if r in scans}
        problems += _check_frames(scanned, front_end.bridges_gaps)
    return by_remedy(faults) + problems


def _attempt(look: Callable[[FileSource], Seen], source: FileSource) -> Seen | str:
    try:
        return look(source)
    except FsrError as error:
        return str(error)  # Without the frames that a traceback holds.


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


def _check_distances(
    found: Mapping[Recording, float | None], description: CorpusDescription
) -> Iterator[Problem]:
    nearest, furthest = description.camera.hand_distance
    distances = {r: distance for r, distance in found.items() if distance}
    near = [r for r, distance in distances.items() if distance < nearest]
    far = [r for r, distance in distances.items() if distance > furthest]
    # The odd recording in which the nearest thing is a wall has no hand; its unit is fine.
    totals, far_counts = (Counter(r.signer for r in some) for some in (distances, far))
    is_wall = all(distances[r] < _FURTHEST_WALL for r in far) and all(
        count <= _RARE_SHARE * totals[signer] for signer, count in far_counts.items()
    )
    for odd, is_error in ((near, True), (far, not is_wall)):
        if odd:
            distance = median(distances[recording] for recording in odd)
            cause = "The depth unit is" if is_error else "No hand is in view, or the unit is"
            yield Problem(
                f"In {counted(len(odd), 'recording')} the hand would be {shown_length(distance)} "
                f"from the camera: {some_of([r.id for r in odd], 3)}. "
                f"{cause} wrong. {_UNIT_ADVICE} If the distance is true, widen hand_distance = "
                f"[{nearest}, {furthest}] there.{_layout_advice(description)}",
                is_error,
            )


def _check_hand_sizes(
    scans: Mapping[Recording, Scan], description: CorpusDescription
) -> Iterator[Problem]:
    """Judged by signer, since a few recordings of each are enough."""
    for signer, recordings in by_signer(scans).items():
        seen = [r for r in recordings if scans[r].hands]
        odd = [r for r in seen if scans[r].implausible_size]
        if 2 * len(odd) >= len(seen):
            example = (odd or recordings)[0]
            found = scans[example].implausible_size or "No hand is found"
            yield Problem(
                f"{found} in the recordings of signer {signer}, such as {example.id}. "
                f"{_SIZE_ADVICE}{_layout_advice(description)}"
            )


def _check_each_size(scans: Mapping[Recording, Scan]) -> Iterator[Problem]:
    if odd := [r for r, scan in scans.items() if scan.implausible_size]:
        yield Problem(
            f"{scans[odd[0]].implausible_size} in {odd[0].id}. Such a size is found in "
            f"{counted(len(odd), 'recording')}: {some_of([r.id for r in odd])}. {_SIZE_ADVICE}"
        )


def _check_frames(scans: Mapping[Recording, Scan], bridges_gaps: bool) -> Iterator[Problem]:
    if empty := [recording.id for recording, scan in scans.items() if not scan.hands]:
        yield Problem(
            f"No hand is found in any frame of {counted(len(empty), 'recording')}: "
            f"{some_of(empty)}. Look with `fsr inspect`; record again, or remove from the manifest."
        )
    gaps = {r.id: scan.frames - scan.hands for r, scan in scans.items() if scan.hands}
    worst = sorted((path for path in gaps if gaps[path]), key=gaps.__getitem__, reverse=True)
    if worst:
        bridged = "bridged within a recording, and skipped at its ends"
        fate = bridged if bridges_gaps else "skipped"
        yield Problem(
            f"{counted(sum(gaps.values()), 'frame')} without a hand will be {fate}, in "
            f"{some_of([f'{path} ({gaps[path]})' for path in worst])}.",
            is_error=False,
        )
    measured = (r for r, scan in scans.items() if scan.implausible_size is not None)
    if stills := [r.id for r in measured if scans[r].frames == 1]:
        yield Problem(
            f"There is only one frame in {counted(len(stills), 'recording')}: {some_of(stills)}. "
            "List the folder of the frames, not each frame.",
            is_error=False,
        )


def _layout_advice(description: CorpusDescription) -> str:
    """Headerless frames that are read in the wrong way look like a wrong unit or a lost hand."""
    layout = description.frames
    if not layout.width:
        return ""
    return (
        f" But first check [frames]: headerless files are read as {layout.width} wide, "
        f"{layout.height} high, {layout.dtype}, {layout.byte_order}-endian."
    )
