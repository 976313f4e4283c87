"""Check a corpus: quickly before each task, or in full for `fsr check`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar, cast

from fsr.core.errors import FsrError
from fsr.corpus.files import FileSource
from fsr.corpus.records import Corpus, Recording, by_signer
from fsr.frontends import open_front_end
from fsr.models.settings import Settings
from fsr.prepare import plausibility
from fsr.prepare.coverage import check_coverage
from fsr.prepare.leaks import find_leaks, suspects
from fsr.prepare.problems import Problem, by_remedy, stop_on_error
from fsr.text.letters import Letters
from fsr.workers import Workers

Scan = TypeVar("Scan")

_SAMPLES_PER_SIGNER = 5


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
        how: Callable[[FileSource], Scan], recordings: Sequence[Recording], doing: str
    ) -> dict[Recording, Scan]:
        sources = [cast(FileSource, recording.source) for recording in recordings]
        outcomes = workers.map(partial(_attempt, how), sources, doing)
        faults.extend(str(scan) for scan in outcomes if isinstance(scan, FsrError))
        pairs = zip(recordings, outcomes, strict=True)
        return {recording: scan for recording, scan in pairs if not isinstance(scan, FsrError)}

    description = corpus.description
    front_end = open_front_end(description, settings.paper_extractor())
    stored = corpus.recordings if corpus.folder else ()
    quick_scans = look(front_end.quick_scan, stored, "Checking files")
    problems = list(plausibility.check_widths(quick_scans))
    problems += plausibility.check_distances(quick_scans, description)
    if not in_full and (faults or any(problem.is_error for problem in problems)):
        return by_remedy(faults) + problems

    # A wrong unit has been reported; that it also hides the hand is no news.
    nearest, furthest = description.camera.hand_distance
    in_reach = [
        r for r, scan in quick_scans.items() if nearest <= (scan.distance or nearest) <= furthest
    ]
    samples = _samples([recording for recording in in_reach if not quick_scans[recording].width])
    wanted = set(quick_scans if in_full else [*samples, *suspects(quick_scans)])
    chosen = [recording for recording in quick_scans if recording in wanted]
    full_scans = look(front_end.full_scan, chosen, "Looking for the hand")
    sampled = {r: full_scans[r] for r in samples if r in full_scans}
    problems += plausibility.check_hand_sizes(sampled, description)
    problems += find_leaks(quick_scans, full_scans)
    if in_full:
        scanned = {r: full_scans[r] for r in in_reach if r in full_scans}
        problems += plausibility.check_frames(scanned, front_end.bridges_gaps)
    return by_remedy(faults) + problems


def _attempt(look: Callable[[FileSource], Scan], source: FileSource) -> Scan | FsrError:
    try:
        return look(source)
    except FsrError as error:
        return FsrError(str(error))  # Without the frames that a traceback holds.


def _samples(recordings: list[Recording]) -> list[Recording]:
    """A few of each signer's, evenly spread."""
    groups = by_signer(recordings).values()
    return [r for own in groups for r in own[:: len(own) // _SAMPLES_PER_SIGNER + 1]]
