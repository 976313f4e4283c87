"""Check a corpus: quickly before each task, or in full for `fsr check`."""

from collections.abc import Sequence
from typing import Protocol

from fsr.core.workers import Workers
from fsr.corpus.problems import Problem, by_remedy, stop_on_error
from fsr.corpus.records import Corpus
from fsr.frontends.checks import Survey
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.opening import paper_front_end
from fsr.prepare.coverage import check_coverage
from fsr.prepare.leaks import find_leaks
from fsr.text.letters import Letters


class ExtractorSettings(Protocol):
    """What the checks need of a recipe's settings."""

    def paper_extractor(self) -> PaperExtractor: ...


def require_usable(corpus: Corpus, settings: ExtractorSettings, workers: Workers) -> None:
    """Refuse a corpus whose results would be wrong, from little more than each first frame."""
    stop_on_error(_check_recordings(corpus, settings, workers, in_full=False))


def find_problems(
    corpus: Corpus, lexicon: Sequence[Letters] | None, settings: ExtractorSettings, workers: Workers
) -> list[Problem]:
    """Everything that is wrong with the labels and with any frame of any file, errors first."""
    problems = _check_recordings(corpus, settings, workers, in_full=True)
    problems += check_coverage(corpus, lexicon)
    return sorted(problems, key=lambda problem: not problem.is_error)


def _check_recordings(
    corpus: Corpus, settings: ExtractorSettings, workers: Workers, *, in_full: bool
) -> list[Problem]:
    stored = corpus.recordings if corpus.settled else ()  # Only the user's own were resolved.
    survey = Survey(stored, corpus.description, workers, in_full)
    scans, problems = paper_front_end(corpus.description, settings.paper_extractor()).check(survey)
    if in_full:
        problems += find_leaks({one: scan.fingerprint for one, scan in scans.items()})
    return by_remedy(survey.faults) + problems
