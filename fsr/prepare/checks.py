"""Check a corpus: quickly before each task, or in full for `fsr check`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from fsr.core.errors import FsrError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.records import Corpus, Recording, by_signer
from fsr.hand.settings import HandSettings
from fsr.prepare import plausibility
from fsr.prepare.coverage import check_coverage
from fsr.prepare.leaks import find_leaks, suspects
from fsr.prepare.probes import Seen, attempt, glance, survey
from fsr.prepare.problems import Problem, by_remedy, stop_on_error
from fsr.text.letters import Letters
from fsr.workers import Workers

_SAMPLES_PER_SIGNER = 5


def require_usable(corpus: Corpus, hand_settings: HandSettings, workers: Workers) -> None:
    """Refuse a corpus whose results would be wrong, from little more than each first frame."""
    stop_on_error(_check_recordings(corpus, hand_settings, workers, in_full=False))


def find_problems(
    corpus: Corpus,
    lexicon: Sequence[Letters] | None,
    hand_settings: HandSettings,
    workers: Workers,
) -> list[Problem]:
    """Everything that is wrong with the labels and with any frame of any file, errors first."""
    problems = _check_recordings(corpus, hand_settings, workers, in_full=True)
    problems += check_coverage(corpus, lexicon)
    return sorted(problems, key=lambda problem: not problem.is_error)


def _check_recordings(
    corpus: Corpus, settings: HandSettings, workers: Workers, *, in_full: bool
) -> list[Problem]:
    faults: list[str] = []

    def look(
        how: Callable[[FileSource], Seen], recordings: Sequence[Recording], doing: str
    ) -> dict[Recording, Seen]:
        sources = [cast(FileSource, recording.source) for recording in recordings]
        outcomes = workers.map(partial(attempt, how), sources, doing)
        faults.extend(str(seen) for seen in outcomes if isinstance(seen, FsrError))
        pairs = zip(recordings, outcomes, strict=True)
        return {recording: seen for recording, seen in pairs if not isinstance(seen, FsrError)}

    stored = [r for r in corpus.recordings if isinstance(r.source, FileSource)]
    glances = look(glance, stored, "Checking files")
    description = corpus.description or CorpusDescription()
    problems = list(plausibility.check_kinds(glances))
    problems += plausibility.check_distances(glances, description)
    if not in_full and (faults or any(problem.is_error for problem in problems)):
        return by_remedy(faults) + problems

    # A wrong unit has been reported; that it also hides the hand is no news.
    nearest, furthest = description.camera.hand_distance
    in_reach = [
        r for r, seen in glances.items() if nearest <= (seen.distance or nearest) <= furthest
    ]
    samples = _samples([recording for recording in in_reach if not glances[recording].width])
    wanted = set(glances if in_full else [*samples, *suspects(glances)])
    chosen = [recording for recording in glances if recording in wanted]
    surveys = look(partial(survey, settings=settings), chosen, "Looking for the hand")
    sampled = {r: surveys[r] for r in samples if r in surveys}
    problems += plausibility.check_hand_sizes(sampled, description)
    problems += find_leaks(glances, surveys)
    if in_full:
        problems += plausibility.check_frames({r: surveys[r] for r in in_reach if r in surveys})
    return by_remedy(faults) + problems


def _samples(recordings: list[Recording]) -> list[Recording]:
    """A few of each signer's, evenly spread."""
    groups = by_signer(recordings).values()
    return [r for own in groups for r in own[:: len(own) // _SAMPLES_PER_SIGNER + 1]]
